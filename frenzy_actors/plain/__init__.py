"""Unmodified pykka programs: the recorder watches them on real threads, and the baton controls them."""
