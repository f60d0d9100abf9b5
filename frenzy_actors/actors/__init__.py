"""The engine for our own actors: `Actor`, messages, laws, `System`, and the schedulers. It knows no game."""
