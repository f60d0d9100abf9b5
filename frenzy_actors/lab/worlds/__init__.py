"""Our half of each exercise: the actors around the student's, which set the work and judge it.

A world has `SCENARIOS`, of which the first is the puzzle's. The names that it imports from its starter
are swapped for the student's classes, and nothing else of the student's file is used.
"""
