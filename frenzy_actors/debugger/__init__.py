"""A paused run, the timeline of a recorded one, and taking over from it. It knows no game and no pygame."""
