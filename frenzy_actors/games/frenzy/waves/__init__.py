"""Waves: the mode of Frenzy with a score, combos and pickups."""
