"""The log of a run's accesses, and the data races in it."""
