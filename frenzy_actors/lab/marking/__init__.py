"""`frenzy lab check`. A class is marked (classroom.py) a file at a time (checking.py), each in a process of its own
(examiner.py) that searches it (examination.py)."""
