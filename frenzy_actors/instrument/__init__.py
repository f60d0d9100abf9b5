"""Finds races on shared state: attributes, globals, closure cells and containers.

1. The user's code is rewritten so that each access tells its *site* (rewrite/, sites/), and the rewritten code is
   swapped into the functions for the length of the search (rewrite/swapping.py).
2. At first an access is only logged (races/log.py). Two accesses to one place from two threads, with one a write and no
   happens-before between them, are a data race (races/detection.py). Both their sites become *switch points*.
3. In later runs an access at a switch point is a step like any other, so the search can switch threads there.

Code that is not rewritten is taken to write all that it can reach, and a Python package that races is rewritten too
(races/foreign.py). State that outlasts a run is put back after it (races/lasting.py).

A program with no data race gets no such step. An exhaustive search begins again at each new switch point, so when it
ends, every access that was no step was ordered by the steps around it, in every order.
"""
