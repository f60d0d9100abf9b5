"""Rewrites the user's code so that each access tells its site, and swaps that code in for a search."""
