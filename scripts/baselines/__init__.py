"""The same swarm, written as the users of other tools would write it."""
