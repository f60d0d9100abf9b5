"""Cuts: the mode of Color Wars in which one cell may be cut out of the lines before the race."""
