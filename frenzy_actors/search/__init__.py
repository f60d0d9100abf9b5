"""The search for races: choosers, shrinking, stories and executors. It knows no game."""
