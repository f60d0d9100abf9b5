"""Actors, their messages and laws, and the schedulers that run them. It knows no game."""
