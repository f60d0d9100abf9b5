"""Puts a run in words: its deliveries, and each actor as it stands."""
