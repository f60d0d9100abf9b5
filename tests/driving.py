"""Playing a game step by step, in virtual time or on threads."""

import math
from contextlib import contextmanager
from random import Random

from frenzy_actors.actors.schedulers.controlled import ControlledScheduler
from frenzy_actors.actors.schedulers.threads import ThreadScheduler
from frenzy_actors.actors.schedulers.virtual import VirtualScheduler
from frenzy_actors.core.choice import Bounds
from frenzy_actors.core.choosers import random_chooser


class Table:
    """A game in virtual time."""

    def __init__(self, game, seed=1, cues=()):
        self.game = game
        self.deliveries = []
        self.scheduler = VirtualScheduler(game, seed, [self.deliveries.extend])
        self.scheduler.play(game.timed(cues))
        self.scheduler.advance(0)

    @property
    def snapshot(self):
        return self.game.snapshot(self.scheduler.cast)

    def send(self, *messages):
        for message in messages:
            self.scheduler.post("script", "player", message)
        return self.wait(0)

    def wait(self, seconds):
        return self.until(self.scheduler.now() + seconds)

    def until(self, moment):
        self.scheduler.advance(moment)
        assert self.scheduler.failure is None
        return self

    def play_out(self, seconds=600):
        self.scheduler.advance(self.scheduler.now() + seconds, lambda: self.game.ended(self.scheduler.cast))
        return self

    def timed(self, kind, **fields):
        """Each event of a kind with these fields, and its time."""
        self.scheduler.journal.flush()
        return [
            (round(delivery.t, 6), event)
            for delivery in self.deliveries
            for event in delivery.events
            if isinstance(event, kind) and all(getattr(event, name) == value for name, value in fields.items())
        ]

    def times(self, kind, **fields):
        return [time for time, _ in self.timed(kind, **fields)]

    def events(self, kind, **fields):
        return [event for _, event in self.timed(kind, **fields)]

    def finish(self):
        """The summary, once it is sure that no law was broken."""
        outcome = self.scheduler.finish()
        assert outcome.ok, (outcome.violations, outcome.failure)
        return outcome.summary


def shuffled(game, seed, seconds, cues=(), order="pairwise", chooser=None):
    """The outcome of a game whose messages come in an order drawn by chance, with no crash imposed."""
    stepper = ControlledScheduler(game, seed, seconds, Bounds(order, max_delay=math.inf))
    stepper.play(game.timed(cues))
    stepper.steer(chooser or random_chooser("mixed", Random(seed)))
    outcome = stepper.finish()
    assert outcome.ok, (outcome.violations, outcome.failure)
    return outcome.summary


@contextmanager
def on_threads(game, seed=1):
    """A started scheduler. Its `events` grow as it runs, and its `outcome` is there afterward."""
    scheduler = ThreadScheduler(game, seed)
    scheduler.events = []
    scheduler.journal.readers.append(lambda batch: scheduler.events.extend(e for d in batch for e in d.events))
    scheduler.start()
    try:
        yield scheduler
    finally:
        scheduler.outcome = scheduler.finish()


def count(scheduler, kind):
    return sum(isinstance(event, kind) for event in list(scheduler.events))


def judge(laws, events, summary=None):
    """The laws that these events break."""
    for laws.delivery, event in enumerate(events, 1):
        laws.see(event)
    if summary is not None:
        laws.finish(summary)
    return {violation.law for violation in laws.violations}
