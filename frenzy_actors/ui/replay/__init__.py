"""Screens that show a recorded run: as its player saw it, or a delivery at a time."""
