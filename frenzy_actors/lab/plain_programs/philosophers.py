"""Four philosophers round a table, with a fork between each two."""

import threading
from typing import Any

import pykka

SEATS = 4


class Sage(pykka.ThreadingActor):
    def __init__(self, left: Any, right: Any) -> None:
        super().__init__()
        self.__forks = left, right
        self.forks_held = self.meals = 0

    def on_start(self) -> None:
        left, right = self.__forks
        with left:
            self.forks_held = 1
            # A neighbour who has it will soon be done.
            with right:
                self.forks_held = 2
                self.meals += 1
        self.forks_held = 0


def main() -> None:
    forks = [threading.RLock() for _ in range(SEATS)]
    for seat in range(SEATS):
        Sage.start(forks[seat], forks[(seat + 1) % SEATS])
