"""How much of a run's time goes to watching it, so that no time limit takes that for a hang.

It is an estimate from samples: each time that the watchdog looks, it sees whose code the running thread is in.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from ... import instrument
from ...core.origin import Origin, origin_of
from ...core.stacks import frames_of, module_of
from ...instrument.races.foreign import instrumented
from .. import real

#: The program's own share of a moment in rewritten code, whose inline tests no sample can tell from the rest.
IN_REWRITTEN_CODE = 1 / 3
#: And in the log's code. It is not zero, so that every run ends.
IN_THE_LOG = 1 / 100
#: These call C code for the program, which then has no frame of its own.
_CALLERS = ("call", "call_target", "_take_each")


def own_share(top: FrameType | None) -> float:
    """How much of what a thread is doing just now it would also do unwatched."""
    for frame in frames_of(top):
        code = frame.f_code
        is_the_logs = module_of(frame).startswith(f"{instrument.__name__}.")
        if id(code) in instrumented or (is_the_logs and code.co_name in _CALLERS):
            return IN_REWRITTEN_CODE if frame is top else 1
        if is_the_logs:
            return IN_THE_LOG
        if origin_of(code.co_filename) not in (Origin.TOOLKIT, Origin.STANDARD):
            break
    return 1


class Meter:
    def __init__(self) -> None:
        #: Samples are taken from this time on. Whoever sets a time limit says when that draws near.
        self.wanted_from = math.inf
        self._seconds = 0.0
        self._since: float | None = None

    @property
    def seconds(self) -> float:
        """In all the runs of this process."""
        since = self._since
        return self._seconds + (0 if since is None else real.clock() - since)

    def add(self, seconds: float) -> None:
        self._seconds += seconds

    @contextmanager
    def counting(self) -> Iterator[None]:
        """For work that is all ours."""
        began = self._since = real.clock()
        try:
            yield
        finally:
            self.add(real.clock() - began)
            self._since = None


cost_of_watching = Meter()
