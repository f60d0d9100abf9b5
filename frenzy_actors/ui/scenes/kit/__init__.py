"""What the scenes and menu cards of all games are made from."""
