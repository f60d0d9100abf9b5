"""The race lab: its puzzles and exercises."""
