"""Ctrl-C and SIGTERM, turned into a flag.

An exception raised at a random point on the main thread could split a commit in two, so during a run
the handlers only ask the scheduler to end it.
"""

import signal
from collections.abc import Callable
from types import FrameType, TracebackType
from typing import Any, Self

ENDING = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Signals:
    def __init__(self) -> None:
        self.received: int | None = None
        self._react: Callable[[], None] = lambda: None
        self._before: dict[int, Any] = {}

    def __enter__(self) -> Self:
        for number in ENDING:
            if signal.getsignal(number) != signal.SIG_IGN or number == signal.SIGINT:  # respect nohup
                self._before[number] = signal.signal(number, self._handle)
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        for number, handler in self._before.items():
            signal.signal(number, handler)

    def on_signal(self, react: Callable[[], None]) -> None:
        self._react = react
        if self.received is not None:
            react()

    def give_up(self) -> None:
        """A reaction for a search: an exception, so that the workers are ended on the way out."""
        raise KeyboardInterrupt

    def ignore(self) -> None:
        """Only note a signal, until the next `on_signal`."""
        self._react = lambda: None

    def status(self, otherwise: int) -> int:
        """The exit status that shells expect: 130 after Ctrl-C, 143 after SIGTERM."""
        return otherwise if self.received is None else 128 + self.received

    def _handle(self, number: int, frame: FrameType | None) -> None:
        self.received = self.received or number
        self._react()
