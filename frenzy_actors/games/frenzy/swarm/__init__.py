"""Swarm: the mode of Frenzy with hundreds of enemies, which grow by eating each other."""
