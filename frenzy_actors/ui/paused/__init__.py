"""Draws the picture of a paused run, for the lab and the replay window."""
