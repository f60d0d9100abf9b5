"""Values in a few words, with their secrets masked."""
