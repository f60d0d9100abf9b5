"""Record, read, check, replay and export runs. Knows the runtime, and no game."""
