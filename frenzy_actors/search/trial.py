"""One run of the search: a game, its input and a schedule, played in virtual time and judged."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from ..runtime.journal import Reader
from ..runtime.messages import Delivery
from ..runtime.outcome import Outcome
from ..runtime.program import Cue
from ..runtime.stepper import Stepper
from ..trace.writer import TraceWriter
from .schedules import LONGEST_DELAY, CrashKey, Hostile, Key, Noted
from .searchable import Searchable

#: A search begins with short games, whose failures are the easiest to read, and then mixes in long ones.
SHORT_RUNS, LONG_SHARE = 50, 0.2


@dataclass(frozen=True)
class Trial:
    """All that it takes to play a run again."""

    game: Searchable
    seed: int
    seconds: float
    cues: Sequence[Cue] = ()
    delays: Sequence[tuple[Key, float]] = ()
    crashes: Sequence[CrashKey] = ()

    def schedule(self) -> Noted:
        return Noted(dict(self.delays), self.crashes)


@dataclass(frozen=True)
class Result:
    #: The trial, with just the input, delays and crashes that came into play.
    trial: Trial
    outcome: Outcome
    deliveries: int

    @property
    def law(self) -> int | str | None:
        """The first law that was broken, or `stuck` or `crash`; None if all went well."""
        if violations := self.outcome.summary["violations"]:
            law: int | str = violations[0]["law"]
            return law
        failure = self.outcome.failure
        return failure and ("stuck" if failure.startswith("stuck") else "crash")


def draw_and_play(game: Searchable, seed: int, run: int, *, calm: bool = False) -> Result:
    """A search's run of this number, which depends on nothing else."""
    random = Random(f"{seed}/{run}")
    scenario = game.scenario(random, long=run > SHORT_RUNS and random.random() < LONG_SHARE)
    trial = Trial(scenario.game, random.randrange(1_000_000), scenario.seconds)
    schedule = Hostile(Random(random.random()))
    return improvise(trial, scenario.moments, random, Noted() if calm else schedule)


def improvise(
    trial: Trial, moments: Sequence[float], random: Random, schedule: Noted, most_deliveries: float = math.inf
) -> Result:
    """Play a trial with random input at these moments, in place of its own."""
    player = _Player(trial, schedule, (), most_deliveries)
    for moment in moments:
        if player.reach(moment) and (choice := trial.game.random_input(player.scheduler.cast, random)):
            player.send(Cue(moment, *choice))
    return player.finish()


def play(
    trial: Trial,
    schedule: Noted | None = None,
    *,
    most_deliveries: float = math.inf,
    readers: Sequence[Reader] = (),
    trace: Path | None = None,
    notify: Callable[[str], None] = lambda text: None,
) -> Result:
    """Play a trial, on its own schedule or on another."""
    player = _Player(trial, schedule or trial.schedule(), readers, most_deliveries)
    writer = None if trace is None else TraceWriter(trace, player.scheduler, notify)
    for cue in trial.cues:
        if player.reach(cue.at):
            player.send(cue)
    result = player.finish()
    if writer is not None:
        writer.close(result.outcome)
    return result


class _Player:
    def __init__(
        self, trial: Trial, schedule: Noted, readers: Sequence[Reader], most_deliveries: float = math.inf
    ) -> None:
        self.scheduler = Stepper(trial.game, trial.seed, [*readers, self._watch], schedule)
        self._trial, self._schedule, self._most_deliveries = trial, schedule, most_deliveries
        self._sent: list[Cue] = []
        schedule.calm_from = trial.seconds
        self.scheduler.journal.batch_size = 1  # so that a run stops at the very delivery that breaks a law

    def reach(self, moment: float) -> bool:
        if moment > 0:  # input for time 0 is in its mailbox before any actor runs
            self.scheduler.advance(moment)
        return not self.scheduler.interrupted

    def send(self, cue: Cue) -> None:
        self._sent.append(cue)
        self.scheduler.post(cue.sender, cue.to, cue.message)

    def finish(self) -> Result:
        scheduler, trial, schedule = self.scheduler, self._trial, self._schedule
        self.reach(trial.seconds)
        if trial.game.liveness_timeout:
            self._check_progress()
        outcome = scheduler.finish(settle=not scheduler.interrupted)
        played = replace(trial, cues=self._sent, delays=list(schedule.delays.items()), crashes=schedule.crashed)
        return Result(played, outcome, scheduler.journal.count)

    def _check_progress(self) -> None:
        game, scheduler = self._trial.game, self.scheduler
        if self.reach(self._trial.seconds + 2 * LONGEST_DELAY):
            before = game.progress(scheduler.cast)
            if before and self.reach(scheduler.now() + game.liveness_timeout):
                after = game.progress(scheduler.cast)
                if stuck := [name for name, value in after.items() if before.get(name, self) == value]:
                    scheduler.fail(f"stuck: {stuck[0]} made no progress in {game.liveness_timeout:g} s of calm")

    def _watch(self, batch: Sequence[Delivery]) -> None:
        journal = self.scheduler.journal
        if journal.laws.violations or journal.count > self._most_deliveries:
            self.scheduler.interrupt()
