"""Frenzy: eat as many enemies as you can before one eats you."""
