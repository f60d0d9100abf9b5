"""When each enemy and the spawner are next due, in running time, which stands still in a freeze."""

import math

from ...actors.messages import INSTANT


class Timetable:
    def __init__(self) -> None:
        self.due: dict[str, float] = {}
        self.frozen_at: float | None = None
        self._lost = 0.0

    def running_time(self, now: float) -> float:
        return (now if self.frozen_at is None else self.frozen_at) - self._lost

    def freeze(self, now: float) -> None:
        if self.frozen_at is None:
            self.frozen_at = now

    def thaw(self, now: float) -> None:
        if self.frozen_at is not None:
            self._lost += now - self.frozen_at
            self.frozen_at = None

    def enter(self, name: str, seconds: float, now: float) -> None:
        """Make `name` due after this much more running time."""
        self.due[name] = self.running_time(now) + seconds

    def pass_over(self, name: str, pace: float, now: float) -> None:
        """Skip the turns that `name` has missed."""
        if pace and (behind := self.running_time(now) - self.due[name]) > 0:
            self.due[name] += math.ceil(behind / pace) * pace

    def wait(self, name: str, now: float) -> float:
        """How long until `name` is due. Only while the game runs."""
        return self.due[name] + self._lost - now

    def take_turn(self, name: str, pace: float, now: float) -> float | None:
        """If the game runs and `name` is due, make it due a pace later and return the wait until then."""
        running = now - self._lost
        due = self.due.get(name)
        if due is None or self.frozen_at is not None or due > running + INSTANT:
            return None
        due += pace
        if due < running:  # never in the past, so that nobody rushes to catch up
            due = running
        self.due[name] = due
        return due - running
