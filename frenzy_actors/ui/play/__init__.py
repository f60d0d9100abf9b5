"""The view actors, which show a live game in a window or a terminal."""
