"""The search by states. search.py says how it works, and is the place to begin."""
