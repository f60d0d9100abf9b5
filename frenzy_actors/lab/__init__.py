"""The race lab: puzzles in which the player is the scheduler, and exercises in which a student fixes the race."""
