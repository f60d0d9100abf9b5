"""Sees to it that putting state back between runs (instrument/races/lasting.py) does the program no harm.

Part of its state may be out of our reach, as a table that it made on first use is. With the rest put back, a run would
then fail through no fault of its order. So before a failure counts, the run whose changes were put back is played
again. If that now fails too, the state stays as runs leave it from then on, and there can be no proof.
"""

from collections.abc import Callable
from typing import Any

from ..instrument.races.lasting import Change, Lasting
from .result import ThreadRun


class Afresh:
    def __init__(self) -> None:
        self.lasting = Lasting()
        #: Whether a run has changed state that was then left as it was.
        self.has_left_state = False
        self._unchecked: ThreadRun | None = None
        self._checked: set[tuple[int, str]] = set()
        self._first: dict[tuple[int, str], Change] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Afresh, (), {"lasting": self.lasting}

    def add(self, run: ThreadRun) -> None:
        if run.survivors.threads:
            self.lasting.is_on = False
        if not self.lasting.is_on and run.findings is not None and run.findings.changes:
            self.has_left_state = True
        if run.law is None and not run.unfinished:
            self._first = {change.key: change for change in run.undone} | self._first
            if self._unchecked is None and any(change.key not in self._checked for change in run.undone):
                self._unchecked = run

    def is_to_blame(self, play_again: Callable[[ThreadRun], ThreadRun]) -> bool:
        """For a failure. If so, the state is as the first run left it."""
        run = self._unchecked
        if run is None:
            return False
        self._unchecked = None
        self._checked.update(change.key for change in run.undone)
        if play_again(run).law is None:
            return False
        self.lasting.is_on = False
        self.has_left_state = True
        self.leave_state()
        return True

    def leave_state(self) -> None:
        """As if the program had been run once, for the code that comes after the search."""
        for change in self._first.values():
            change.redo()
        self._first = {}
