"""The commands: they parse arguments and wire the rest together."""
