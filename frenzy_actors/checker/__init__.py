"""Checks whether a class is thread-safe. Its own behaviour, one call at a time, is the specification.

survey.py finds what can be called, planning.py makes scenarios of that, program.py plays one, and spec.py says whether
some sequential order explains what came of it. checking.py leads.
"""
