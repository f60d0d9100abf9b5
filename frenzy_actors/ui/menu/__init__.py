"""The menu of games, and the list of kept runs."""
