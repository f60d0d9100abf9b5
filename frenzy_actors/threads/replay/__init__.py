"""Follows a trace of threads, and compares the run with it."""
