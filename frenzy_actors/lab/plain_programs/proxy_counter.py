"""Two mice who keep one tally, through a proxy."""

import threading
from typing import Any

import pykka


class Tally(pykka.ThreadingActor):
    crumbs = 0


class Mouse(pykka.ThreadingActor):
    def __init__(self, tally: Any, done: threading.Event) -> None:
        super().__init__()
        self.__tally, self.__done = tally, done
        self.saw = None

    def on_start(self) -> None:
        tally = self.__tally
        # The tally is an actor, so this is safe.
        self.saw = seen = tally.crumbs.get()
        tally.crumbs = seen + 1
        self.__done.set()


def main() -> None:
    tally: Any = Tally.start().proxy()
    chores = [threading.Event(), threading.Event()]
    for done in chores:
        Mouse.start(tally, done)
    for done in chores:
        done.wait()
    crumbs = tally.crumbs.get()
    assert crumbs == 2, f"the tally is {crumbs}, after 2 crumbs"
