"""One folder a game, and the code that the games share. No pygame, and no I/O but users' files."""
