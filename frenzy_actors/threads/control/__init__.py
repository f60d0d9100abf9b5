"""Runs a program's threads one at a time, in the order that a chooser picks."""
