"""Draws a paused run and lets the viewer drive it, for the lab and the replay window."""
