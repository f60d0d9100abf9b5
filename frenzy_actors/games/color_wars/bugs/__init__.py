"""Races planted in Color Wars on purpose. None shows on a calm schedule, and the real game imports none."""
