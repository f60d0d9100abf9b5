"""Actors, the two schedulers that run them, and the interface of a game. Knows no game."""
