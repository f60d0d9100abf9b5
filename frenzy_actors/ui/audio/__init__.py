"""Sounds and music, all synthesised."""
