"""A whole state as one integer, and the steps that lead on from it.

The integer is a row of cells, each of which holds a number from a table:

    the world | the laws | an actor | its inbox | the next actor | its inbox | ...

A name gets its two cells when it is first met, and both are 0 until it has an actor or mail. A step is then a few
look-ups and additions. The steps are those of the controlled scheduler, which plays every path that is reported.
"""

from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from ...core.choice import Fault
from ..laws import has_goals, sees_actors
from ..messages import END_OF_TIME, INSTANT
from ..schedulers.controlled import ControlledScheduler
from ..searchable import Case
from .freezing import Freezer, Owner
from .handlers import Effect, Handlers
from .judging import BROKEN, THE_LAWS, Judging
from .mail import Letter, Mail, Sort
from .sharing import Shared
from .tables import Detail, Memo, Numbering

#: The bits of a cell. Python hashes an integer modulo 2**61 - 1, and at this width the cells overlap little in that.
WIDTH = 27
CELL = (1 << WIDTH) - 1
_LAWS = WIDTH

#: In place of a state: the step fails the run.
FAILED = -1
#: A step's label is its letter's number times four, plus the place of its fault here.
FAULTS: tuple[Fault | None, ...] = (None, "lost", "doubled", "crashed")


class WorldState(NamedTuple):
    #: How many of the first actors have yet to start, and how many more messages may be lost or doubled.
    unstarted: int
    lose: int
    duplicate: int
    #: The time and the number of deliveries, or 0 where they are not kept track of.
    now: float = 0.0
    deliveries: int = 0


class Space:
    def __init__(self, case: Case, stepper: ControlledScheduler, detail: Detail) -> None:
        """The stepper has the case before its first step."""
        self.detail = detail
        self.bounds = (bounds := stepper.bounds)
        self._is_elaborate = bool(
            detail.clock or detail.count or bounds.max_delay == 0 or bounds.max_steps or bounds.impose_crashes
        )
        self.freezer = freezer = Freezer(Shared())
        self.mail = Mail(freezer, stepper.bounds, detail, case.seconds)
        self.handlers = Handlers(case, freezer, self.mail, detail)
        self.judging = Judging(case, freezer, self.handlers, detail)
        self.worlds: Numbering[WorldState] = Numbering()
        #: For each name, where its actor's cell is; and for each letter, where its receiver's is.
        self._places: Memo[str, int] = Memo(lambda name: 2 * WIDTH * (len(self._places) + 1))
        self._receivers: Memo[int, int] = Memo(lambda letter: self._places[self.mail.letters.values[letter].to])
        #: For a number of names, the bits of the laws' and the actors' cells, which is all that a law can see.
        self._visible: Memo[int, int] = Memo(lambda names: sum(CELL << at for at in (_LAWS, *self._places.values())))
        self._after_actors: Memo[tuple[int, int | None], int] = Memo(self._see_actors)
        self._goals_unmet = Memo(self._judge_goals)
        self._endings = Memo(self._judge_end)
        laws = stepper.journal.laws
        self.has_goals = has_goals(laws)
        self._sees_actors = sees_actors(laws)
        self._cast = list(stepper.cast)
        self.first = self._first_state(stepper)

    def _first_state(self, stepper: ControlledScheduler) -> int:
        owners = [Owner(name, actor) for name, actor in stepper.actors.items()]
        *actors, laws = self.freezer.freeze([*owners, Owner(THE_LAWS, stepper.journal.laws)])
        state = self.judging.states.number(laws) << _LAWS
        for name, actor in zip(stepper.actors, self.handlers.numbered(stepper.actors, actors), strict=True):
            state += actor << self._places[name]
        waiting = [step.delivery for step in sorted(stepper.offers.waiting(), key=attrgetter("number"))]
        for delivery in (*waiting, *stepper._timers.pending()):
            letter = self.mail.letter(delivery, 0.0, 0.0)
            at = self._places[delivery.to] + WIDTH
            inbox = state >> at & CELL
            state += self.mail.added[inbox, letter] - inbox << at
        unstarted = sum(delivery.due is None for delivery in waiting)
        return state + self.worlds.number(WorldState(unstarted, self.bounds.lose, self.bounds.duplicate))

    def steps(self, state: int) -> list[tuple[int, int]]:
        """Each step's label, and the state that it leads to."""
        world = self.worlds.values[state & CELL]
        offers = self.mail.offers
        offered = [
            (letter, at, rest - inbox << at + WIDTH)
            for at in self._places.values()
            if (inbox := state >> at + WIDTH & CELL)
            for letter, rest in offers[inbox]
        ]
        if self._is_elaborate or any(world):
            return list(self._steps_in_full(state, world, offered))
        return [(4 * letter, self._deliver(state + taken, at, letter)) for letter, at, taken in offered]

    def step_of(self, label: int) -> tuple[Letter, Fault | None]:
        return self.mail.letters.values[label // 4], FAULTS[label % 4]

    def delay_of(self, label: int) -> float:
        return self.mail.letters.values[label // 4].delay

    def is_handled(self, label: int) -> bool:
        """Whether a step counts toward `max_steps`. With that limit, a timer that finds nobody is labelled as lost."""
        return FAULTS[label % 4] != "lost"

    def goals_unmet(self, state: int) -> tuple[str, ...]:
        return self._goals_unmet[state & self._visible[len(self._places)]]

    def has_mail(self, state: int) -> bool:
        return any(state >> at + WIDTH & CELL for at in self._places.values())

    def ends_well(self, state: int) -> bool:
        """For a state with no steps, whose inboxes hold only timers for after the end."""
        return self._endings[state & (self._visible[len(self._places)] | CELL)]

    def _steps_in_full(
        self, state: int, world: WorldState, offered: list[tuple[int, int, int]]
    ) -> Iterator[tuple[int, int]]:
        """With the clock, faults and the count of deliveries, which most steps can do without."""
        letters = self.mail.letters.values
        bounds = self.bounds
        if bounds.max_delay == 0 and offered:
            latest = max(world.now, min(letters[each[0]].due for each in offered)) + INSTANT
            offered = [each for each in offered if letters[each[0]].due <= latest]
        for number, at, taken in offered:
            letter = letters[number]
            actor = self.handlers.states.values[state >> at & CELL]
            then = world._replace(
                unstarted=world.unstarted - self.mail.is_first_start(letter),
                now=min(max(world.now, letter.due), END_OF_TIME),
                deliveries=world.deliveries + self.detail.count,
            )
            fates = [(0 if actor.alive else 1, state + taken, then)]
            if actor.alive and letter.can_go_wrong and world.lose:
                fates.append((1, state + taken, then._replace(lose=world.lose - 1)))
            if actor.alive and letter.can_go_wrong and world.duplicate:
                fates.append((2, state, then._replace(duplicate=world.duplicate - 1)))
            if actor.alive and bounds.impose_crashes and self.handlers.thaw(state >> at & CELL).expendable:
                fates.append((3, state + taken, then))
            for fault, following, after in fates:
                if self.detail.clock is None and after.now:  # only the time that is left to each timer matters
                    following = self._advanced(following, after.now)
                    after = after._replace(now=0.0)
                following += self.worlds.number(after) - (state & CELL)
                if FAULTS[fault] != "lost":
                    following = self._deliver(following, at, number, after.now, FAULTS[fault] == "crashed")
                yield 4 * number + fault, following

    def _advanced(self, state: int, seconds: float) -> int:
        for at in self._places.values():
            inbox = state >> at + WIDTH & CELL
            state += self.mail.advanced[inbox, seconds] - inbox << at + WIDTH
        return state

    def _deliver(self, state: int, at: int, letter: int, now: float = 0.0, crash: bool = False) -> int:
        """The state after a letter that is out of its inbox has reached the actor in this cell."""
        actor = state >> at & CELL
        actors = self.handlers.states.values
        added = self.mail.added
        if not actors[actor].alive:
            return state
        effect = self.handlers.effects[actor, letter, now, crash]
        if effect is None or (effect.children and (state := self._spawn(state, effect)) == FAILED):
            return FAILED
        dropped = 0
        for sent in effect.letters:
            to = self._receivers[sent]
            cells = state >> to
            if actors[cells & CELL].alive or self.mail.letters.values[sent].sort >= Sort.TIMER:
                inbox = cells >> WIDTH & CELL
                state += added[inbox, sent] - inbox << to + WIDTH
            else:
                dropped += 1
        state += effect.actor - actor << at
        if effect.stops:
            inbox = state >> at + WIDTH & CELL
            left = self.mail.ended[inbox]
            inboxes = self.mail.inboxes.values
            state += left - inbox << at + WIDTH
            dropped += len(inboxes[inbox]) - len(inboxes[left])
        return self._judge(state, effect, dropped) if effect.events or self._sees_actors or dropped else state

    def _spawn(self, state: int, effect: Effect) -> int:
        actors = self.handlers.states.values
        for child in effect.children:
            at = self._places[actors[child].name]
            former = state >> at & CELL
            if actors[former].alive:
                return FAILED
            state += (
                self.handlers.succeeding(child, former) if actors[child].name in self._cast else child
            ) - former << at
        return state

    def _judge(self, state: int, effect: Effect, dropped: int) -> int:
        world = self.worlds.values[state & CELL]
        laws = state >> _LAWS & CELL
        if dropped and self.detail.count:  # what is dropped has a number too
            state += self.worlds.number(world._replace(deliveries=world.deliveries + dropped)) - (state & CELL)
        if effect.events:
            if (after := self.judging.after_events[laws, effect.events, world.deliveries]) == BROKEN:
                return FAILED
            state = state + (after - laws << _LAWS)
            laws = after
        if self._sees_actors:
            if (after := self._after_actors[state & self._visible[len(self._places)], world.deliveries]) == BROKEN:
                return FAILED
            state += after - laws << _LAWS
        return state

    def _actors(self, state: int) -> list[int]:
        return [state >> at & CELL for at in self._places.values()]

    def _see_actors(self, key: tuple[int, int | None]) -> int:
        return self.judging.after_actors(key[0] >> _LAWS & CELL, self._actors(key[0]), key[1])

    def _judge_goals(self, seen: int) -> tuple[str, ...]:
        return self.judging.goals_unmet(seen >> _LAWS & CELL, self._actors(seen))

    def _judge_end(self, seen: int) -> bool:
        world = self.worlds.values[seen & CELL]
        laws = seen >> _LAWS & CELL
        actors = self._actors(seen)
        return self.judging.ends_well(laws, actors, self._cast, world.now, world.deliveries)
