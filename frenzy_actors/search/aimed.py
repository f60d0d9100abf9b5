"""Choosers that go by a census, for the races that an even draw among threads seldom makes.

Among forty threads that are alike, an even draw drowns the one that differs, and it seldom leaves a thread alone for
long enough to reach a late window.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from random import Random

from ..core.choice import Step
from ..core.choosers import RandomChooser
from .census import Census

#: A thread may be polling. So a turn, or a wait for one thread, lasts only so many steps more than the census has.
SPARE_STEPS = 20


class _Aimed(RandomChooser):
    """It fires no timer early, and takes at once each step that is on no shared topic."""

    wants_spots = True

    def __init__(self, random: Random, census: Census) -> None:
        super().__init__(random, reach=0.0)
        self.census = census
        self._latest: dict[str, Step] = {}
        self._topics: dict[Step, Hashable] = {}

    def near(self, steps: Sequence[Step], now: float) -> Sequence[Step]:
        return steps if steps[-1].due <= now else [step for step in steps if step.due <= now] or steps[:1]

    def pick(self, steps: Sequence[Step]) -> Step:
        topics = self._topics
        for step in steps:
            if step not in topics:
                topics[step] = self.census.topic_of(step)
                for earlier in self._unseen_before(step):
                    self.note_taken(earlier)
            if topics[step] is None:
                return step
        return self.pick_on_topics(steps)

    def _unseen_before(self, step: Step) -> Iterator[Step]:
        """Its thread's steps since we last looked. We are not asked about one that has no rival."""
        known = self._latest.get(step.actor)
        self._latest[step.actor] = step
        while step is not known and step.after and (earlier := step.after[0]).actor == step.actor:
            yield (step := earlier)

    def note_taken(self, step: Step) -> None: ...

    def pick_on_topics(self, steps: Sequence[Step]) -> Step:
        raise NotImplementedError

    def topic(self, step: Step) -> Hashable:
        return self._topics[step] if step in self._topics else self.census.topic_of(step)


class Cuts(_Aimed):
    """Threads take turns. A few turns are cut off at an even draw among their steps, and the rest go all the way.

    The next turn goes to a kind of thread, by where it waits, however many of that kind there are.
    """

    def __init__(self, random: Random, census: Census) -> None:
        super().__init__(random, census)
        self._left: Counter[str] = Counter()
        for by_thread in census.counts.values():
            self._left.update(by_thread)
        self._cuts = random.choice((1, 1, 1, 2, 2, 3, 5))
        self._used: set[Hashable] = set()
        #: Whose turn it is, and for how many more steps.
        self._thread, self._turn = "", 0

    def note_taken(self, step: Step) -> None:
        self._left[step.actor] -= self.topic(step) is not None

    def pick_on_topics(self, steps: Sequence[Step]) -> Step:
        step = next((step for step in steps if step.actor == self._thread), None) if self._turn else None
        step = step or self._begin_turn([step for step in steps if step.actor != self._thread] or steps)
        self._turn -= 1
        return step

    def _begin_turn(self, steps: Sequence[Step]) -> Step:
        random = self.random
        groups: defaultdict[Hashable, list[Step]] = defaultdict(list)
        for step in steps:
            groups[step.spot].append(step)
        unused = [spot for spot in groups if spot not in self._used]
        members = [random.choice(groups[spot]) for spot in (unused if unused and random.random() < 0.8 else groups)]
        (step,) = random.choices(members, [max(1, self._left[each.actor]) for each in members])
        left = self._left[step.actor]
        if self._cuts and left > 1 and (not self._used or random.random() < 0.7):
            self._cuts -= 1
            self._turn = random.randint(1, left - 1)
        else:
            self._turn = max(0, left) + SPARE_STEPS
        self._used.add(step.spot)
        self._thread = step.actor
        return step


class Uniform(_Aimed):
    """Makes each order of the steps on one topic about as likely as any other. That is SURW, of Zhao, Wolff, Mathur and
    Roychoudhury: it draws who is there next by how often each has yet to be, and the others wait there."""

    def __init__(self, random: Random, census: Census) -> None:
        super().__init__(random, census)
        (self._topic,) = random.choices(list(census.counts), [sum(each.values()) for each in census.counts.values()])
        self._left = Counter(census.counts[self._topic])
        self._patience = sum(sum(each.values()) for each in census.counts.values()) + SPARE_STEPS
        #: The thread that is to be there next, and for how many steps the others have waited for it.
        self._next: str | None = None
        self._waited = 0

    def note_taken(self, step: Step) -> None:
        self._left[step.actor] -= self.topic(step) == self._topic

    def pick_on_topics(self, steps: Sequence[Step]) -> Step:
        there = [step for step in steps if self.topic(step) == self._topic]
        if there and self._next is None:
            self._next = self._draw(steps).actor
        free = [step for step in steps if self.topic(step) != self._topic or step.actor == self._next]
        self._waited += bool(there)
        step = self.random.choice(free) if free and self._waited <= self._patience else self._draw(there or steps)
        if self.topic(step) == self._topic:
            self._next = None
            self._waited = 0
        return step

    def _draw(self, steps: Sequence[Step]) -> Step:
        return self.random.choices(steps, [max(0.01, self._left[each.actor]) for each in steps])[0]


class TowardDeadlock(_Aimed):
    """Holds each thread of a predicted cycle back from the lock that would close it, until none can go on."""

    def __init__(self, random: Random, census: Census) -> None:
        super().__init__(random, census)
        self._cycle = random.choice(census.cycles)
        #: If threads share out their work by chance, as in a pool, only the places in the code are the same as then.
        self._goes_by_spot = random.random() < 0.3
        self._taken: Counter[str] = Counter()

    def note_taken(self, step: Step) -> None:
        self._taken[step.actor] += (use := step.lock_use) is not None and use.kind == "takes"

    def pick_on_topics(self, steps: Sequence[Step]) -> Step:
        if self._goes_by_spot:
            spots = {each.spot for each in self._cycle}
            free = [step for step in steps if step.spot not in spots]
        else:
            free = [step for step in steps if (step.actor, self._taken[step.actor], step.spot) not in self._cycle]
        return self.random.choice(free or steps)
