"""Cats vs. Mice: place cats on a kitchen floor to keep the mice from the Cheese Feast."""
