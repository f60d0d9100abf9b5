"""Races planted in Cats vs. Mice on purpose. None shows on a calm schedule, and the real game imports none."""
