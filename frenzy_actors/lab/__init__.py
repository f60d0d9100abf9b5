"""Stress, the search for races, and the deliberately broken actors."""
