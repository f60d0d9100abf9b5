"""Puts a run in the user's own words: its steps, their values, and each thread as it stands."""
