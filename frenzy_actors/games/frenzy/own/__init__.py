"""Users' own enemies and bots: what they see, their base classes, how they are loaded, and the board's supervision."""
