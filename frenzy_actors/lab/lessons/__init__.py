"""Our own course, laid out as a teacher's is: a file for each lesson, and its broken program in starters/.

Traces name a scenario by its place, so a new one goes after those that a release has had.
"""
