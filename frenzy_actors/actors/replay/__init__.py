"""Follows a trace on changed code, and judges a trace by the laws."""
