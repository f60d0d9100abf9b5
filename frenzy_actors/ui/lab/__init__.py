"""The race lab's screens."""
