"""The stress test: a swarm of the game's own enemies, and the figures taken from its deliveries."""

import math
import sys
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ...actors.actor import Cast
from ...actors.messages import Address, Delivery
from ...actors.schedulers.clock import Clock
from ...actors.schedulers.live import Live
from ...actors.schedulers.pool import Pool
from ...actors.schedulers.threads import ThreadScheduler
from ...actors.schedulers.virtual import VirtualScheduler
from ...core.errors import BadInput
from ...core.outcome import Outcome
from ...core.process.tuning import one_core
from ...trace.measures import Durations
from ..kit.board import BOARD
from . import rules
from .enemy import Enemy
from .events import Ate, Moved, Removed, Spawned
from .game import Frenzy
from .messages import Eaten, Move, Turn
from .own.messages import Answer
from .own.view import View
from .routes import Route
from .stress_board import StressBoard

CELLS_AN_ENEMY = 50
#: Without the pool: the most enemies, and the widest board.
MOST_THREADS = 20_000
WIDEST_FOR_THREADS = 2_000
WAYS: dict[str, type[Live]] = {"threads": ThreadScheduler, "pool": Pool, "virtual": VirtualScheduler}


class FlakyEnemy(Enemy):
    def __init__(self, board: Address[Move], route: Route, crash_rate: float) -> None:
        super().__init__(board, route)
        self._crash_rate = crash_rate

    def receive(self, message: Turn | Eaten) -> None:
        if isinstance(message, Turn) and self.random.random() < self._crash_rate:
            raise RuntimeError("a crash on purpose, for --crash-rate")
        super().receive(message)


class StressGame(Frenzy):
    mode = "stress"
    title = "Frenzy stress"
    liveness_timeout = 0.0
    thread_advice = "Ask for fewer, use --pool"

    def __init__(self, options: rules.Options, crash_rate: float = 0.0) -> None:
        if options.swarm > options.size**2:
            raise BadInput(
                f"a board of {options.size} by {options.size} holds {options.size**2:,} enemies, not {options.swarm:,}"
            )
        super().__init__(options)
        self._crash_rate = crash_rate  # not an option: a replay imposes the recorded crashes

    def cast(self) -> Cast:
        breed = partial(FlakyEnemy, crash_rate=self._crash_rate) if self._crash_rate else Enemy
        return {**super().cast(), BOARD: self.hosting(StressBoard)(self.options, breed)}


def default_size(enemies: int) -> int:
    return math.isqrt(enemies * CELLS_AN_ENEMY - 1) + 1


class Lateness(Durations):
    """How long after it was due each move was applied, by the wall clock."""

    def __init__(self, clock: Clock) -> None:
        super().__init__()
        self._clock = clock
        #: When each turn was due that has been answered with a move, by the turn's delivery.
        self._dues: dict[int | None, float] = {}

    def read(self, batch: Sequence[Delivery]) -> None:
        dues = self._dues
        clock = self._clock
        wall = clock.wall_seconds if clock.skips else None
        late = []
        for delivery in batch:
            if delivery.events:
                due = dues.pop(delivery.cause, delivery.due or delivery.t)
                if Moved in map(type, delivery.events):
                    late.append(delivery.t - due if wall is None else wall(due, delivery.t))
            elif type(body := delivery.body) is View:  # a user's enemy is asked ahead of its turn
                dues[delivery.n] = (delivery.due or 0.0) + body.seconds
            elif type(body) is Answer:
                dues.pop(delivery.cause, None)
            elif delivery.due is not None and delivery.sent and type(body) is Turn:
                dues[delivery.n] = delivery.due
        self.add(late)


class Stress:
    """One stress run. Its figures count from when the population is first full."""

    def __init__(self, swarm: StressGame, seed: int, seconds: float, way: str = "threads") -> None:
        self.scheduler = WAYS[way](swarm, seed)
        self._virtual = way == "virtual"
        self.scheduler.journal.readers.append(self._read)
        self.enemies = swarm.options.swarm
        self.seconds = seconds
        self.population = 0
        self.moves = 0
        self.meals = 0
        self.peak_threads = 0
        self.late = Lateness(self.scheduler.clock)
        self.frames = Durations()
        self.snapshot_ages = Durations()
        #: The run's time at which the population was first full.
        self.full_at: float | None = None
        self._enemy_seconds = 0.0
        self._counted_to = 0.0
        self._began = time.perf_counter()
        self._began_counting = self._began
        self._ended = self._began
        self._last_flip: float | None = None

    @property
    def elapsed(self) -> float:
        """The run's seconds that count so far."""
        return 0.0 if self.full_at is None else min(self.seconds, self.scheduler.now() - self.full_at)

    def run(self, pulse: Callable[[], None] = lambda: None, watch: Callable[[], None] | None = None) -> None:
        """Run to the end, calling `pulse` now and then, or else leaving the main thread to `watch`."""
        scheduler = self.scheduler
        self._began = time.perf_counter()
        try:
            with one_core():
                scheduler.start()
            self._began_counting = time.perf_counter()
            if watch is not None:
                watch()
            while not scheduler.ended():
                pulse()
                scheduler.work()
        finally:
            self._ended = time.perf_counter()

    def frame_shown(self, snapshot_at: float) -> None:
        flip = time.perf_counter()
        if self.full_at is not None and self._last_flip is not None:
            self.frames.add([flip - self._last_flip])
            self.snapshot_ages.add([self._wall(snapshot_at, self.scheduler.now())])
        self._last_flip = flip

    def report(self, outcome: Outcome) -> dict[str, Any]:
        """The object that `stress --json` prints. Call it as soon as the scheduler has finished."""
        stop_seconds = time.perf_counter() - self._ended
        scheduler = self.scheduler
        full_at = self.full_at
        end = outcome.summary["seconds"]
        seconds = 0.0 if full_at is None else max(0.0, end - full_at)
        if self._virtual:
            start = self._began_counting - self._began
            wall = self._ended - self._began_counting
        else:
            start = self._wall(0, end - seconds)
            wall = self._wall(end - seconds, end)
        self._count_population(end)
        counted = self._counted_to - (full_at or 0.0)  # past the end, if meals were still landing after Ctrl-C
        viewed = {"frame_ms": self.frames.in_ms(), "snapshot_age_ms": self.snapshot_ages.in_ms()}
        return {
            "enemies": self.enemies,
            "seed": outcome.seed,
            "seconds": round(seconds, 6),
            "mean_enemies": round(self._enemy_seconds / counted if counted else self.population, 1),
            "peak_threads": self.peak_threads,
            "threads_left": len(scheduler.threads_left),
            "moves": self.moves,
            "moves_per_second": round(self.moves / wall, 1) if wall > 0 else 0.0,
            "meals": self.meals,
            "crashes": scheduler.crashes,
            "faults": outcome.summary.get("faults", []),
            "late_ms": self.late.in_ms(),
            **(viewed if self._last_flip is not None else {}),
            "peak_board_mailbox": scheduler.peak_mailbox(BOARD),
            "peak_memory_mb": peak_memory_mb(),
            "start_seconds": round(start, 3),
            "stop_seconds": round(stop_seconds, 3),
            **{key: outcome.summary[key] for key in ("violations", "messages", "digest", "failure")},
        }

    def _wall(self, earlier: float, later: float) -> float:
        return self.scheduler.clock.wall_seconds(earlier, later)

    def _read(self, batch: Sequence[Delivery]) -> None:
        moves = 0
        for delivery in batch:
            if delivery.events:
                for event in delivery.events:
                    if type(event) is Moved:
                        moves += 1
                    elif isinstance(event, (Spawned, Ate, Removed)):
                        self._change_population(event, delivery.t)
        self.moves += moves
        self.peak_threads = max(self.peak_threads, threading.active_count())
        if not self._virtual:  # where nothing is ever late
            self.late.read(batch)

    def _change_population(self, event: Spawned | Ate | Removed, now: float) -> None:
        self._count_population(now)
        self.population += 1 if isinstance(event, Spawned) else -1
        self.meals += isinstance(event, Ate)
        if self.full_at is None and self.population == self.enemies:
            self.full_at = now
            self._counted_to = self.full_at
            self.scheduler.deadline = min(self.scheduler.deadline, now + self.seconds)

    def _count_population(self, now: float) -> None:
        if self.full_at is not None and (now := min(now, self.full_at + self.seconds)) > self._counted_to:
            self._enemy_seconds += self.population * (now - self._counted_to)
            self._counted_to = now


def peak_memory_mb() -> float | None:
    """The most memory that this process has held, or None where the system does not say."""
    if sys.platform == "linux":  # getrusage would report a larger parent's peak here
        status = Path("/proc/self/status").read_text()
        return round(int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6, 1)
    if sys.platform == "darwin":
        import resource

        return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, 1)
    return None
