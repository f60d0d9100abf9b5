"""Says now and then that a long search is still going on, since pytest shows nothing until a test has ended."""

import sys

from ..core.errors import printable
from ..search.verdict import counted
from ..threads import real

FIRST_SECONDS = 20
LATER_SECONDS = 40


class Reminder:
    def __init__(self, test: str) -> None:
        self._test = printable(test)
        self._began = real.clock()
        self._due = FIRST_SECONDS
        self._runs = 0

    def after_a_run(self) -> None:
        """Between runs pytest captures no output."""
        self._runs += 1
        seconds = round(real.clock() - self._began)
        if seconds >= self._due:
            self._due = seconds + LATER_SECONDS
            so_far = f"{counted(self._runs, 'run')} in {seconds} s"
            text = f"\nfrenzy: still searching {self._test}, after {so_far}. --frenzy-seconds sets a budget."
            print(text, file=sys.__stderr__, flush=True)
