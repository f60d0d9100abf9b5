"""What the games share: the board and player actors, bots, scripts, and how a game declares itself."""
