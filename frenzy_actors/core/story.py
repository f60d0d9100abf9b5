"""A failing run as a search tells it: the steps in the user's own words, their source, and the two that raced.

It is kept on a trace's last line, so that whoever explains the trace needs neither the program nor its files.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

import msgspec

from .record import Count, Seconds

#: A story keeps this many of a run's steps: those that raced or raised, and then the nearest to a race or the end.
MOST_STEPS = 2000


class Excerpt(msgspec.Struct, frozen=True):
    """A function's source, or the part of a long one that is around a line."""

    title: str
    file: str
    first: Count
    lines: tuple[str, ...]


class StoryStep(msgspec.Struct, omit_defaults=True, kw_only=True):
    """One step."""

    #: The thread or actor, by its name in the trace's lines and schedule.
    thread: str
    #: What it did, such as "takes Account.lock". Empty where the delivery's own line says all.
    text: str = ""
    #: Its place among the run's steps, from 1. It is 0 for a step that the run never took.
    step: Count = 0
    #: How many steps were left out just before it.
    skipped: Count = 0
    t: Seconds = 0.0
    #: How many deliveries there had been when it was over.
    n: Count = 0
    #: Whether it is delivery `n` itself.
    delivers: bool = False
    #: The delivery that it sent, and another thread's step that let it go on.
    sends: Count = 0
    after: Count = 0
    #: Whether an exception came of it.
    raised: bool = False
    #: What the search made befall it, such as "held up" or "cancelled".
    mishap: str | None = None
    #: For a wait that never ended: what for, and who was expected to end it.
    waits_for: str | None = None
    on: str | None = None
    #: The user's file and line, an index into the story's `sources`, and the lines there that ran.
    site: str | None = None
    source: Count | None = None
    marked: list[int] = []
    values: dict[str, str] = {}


class Story(msgspec.Struct, omit_defaults=True, kw_only=True):
    steps: list[StoryStep] = []
    #: How many more there were to tell.
    left_out: Count = 0
    #: The step that went first and the one that it beat. The run was played with the two reversed, and passed.
    race: tuple[StoryStep, StoryStep] | None = None
    #: Another such pair, if the run passed only with both reversed.
    second_race: tuple[StoryStep, StoryStep] | None = None
    #: A sentence for each piece of state on which the run had a data race.
    data_races: list[str] = []
    #: A sentence for each step that has a mishap, to be told first.
    mishaps: list[str] = []
    #: What the search found out about the order, in sentences.
    order: list[str] = []
    #: Where the failure left its threads: at the line that raised, or in a wait.
    ends: list[StoryStep] = []
    #: The user's own name for each thread that the trace calls otherwise.
    names: dict[str, str] = {}
    sources: list[Excerpt] = []

    @property
    def raced(self) -> tuple[StoryStep, ...]:
        """Both sides of each race, by turns."""
        return (*(self.race or ()), *(self.second_race or ()))

    def name_of(self, thread: str) -> str:
        return self.names.get(thread, thread)

    def source_of(self, told: StoryStep) -> Excerpt | None:
        return self.sources[told.source] if told.source is not None and told.source < len(self.sources) else None

    def gaps(self) -> dict[int, int]:
        """How many steps were left out, by the step that follows them."""
        gaps = {each.step: each.skipped for each in self.steps if each.skipped}
        if self.left_out and self.steps and not gaps:  # a story that does not say where has one gap
            _, after = max(pairwise([0, *(each.step for each in self.steps)]), key=lambda pair: pair[1] - pair[0])
            gaps[after] = self.left_out
        return gaps

    def shorten(self, most: int = MOST_STEPS) -> None:
        steps = self.steps
        raced = {each.step for each in self.raced}
        vital = [place for place, each in enumerate(steps) if each.step in raced or each.mishap]
        far = distances([each.thread for each in steps], vital)
        ranked = sorted(range(len(steps)), key=lambda place: (far[place] > 0, not steps[place].raised, far[place]))
        kept = sorted(ranked[:most])
        for before, place in pairwise([-1, *kept]):
            steps[place].skipped += sum(each.skipped + 1 for each in steps[before + 1 : place])
        self.left_out += len(steps) - len(kept)
        self.steps = [steps[place] for place in kept]


def distances(threads: Sequence[str], vital: Collection[int]) -> list[int]:
    """For each step, given as its thread: how far it is from the nearest of the vital places, or from the run's end.

    Within one thread only its own steps count, so a write is next to the read that it goes by, however long it waited.
    """
    counts = Counter[str]()
    own = []
    for thread in threads:
        counts[thread] += 1
        own.append(counts[thread])
    far = list(range(len(threads), 0, -1))
    for anchor in vital:
        for place, thread in enumerate(threads):
            apart = own[place] - own[anchor] if thread == threads[anchor] else place - anchor
            far[place] = min(far[place], abs(apart))
    return far
