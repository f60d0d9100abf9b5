"""The arena: bots play the same games of Waves, each in processes of its own, and are ranked."""
