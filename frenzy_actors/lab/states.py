"""A search by states, for a student's program that polls.

Polling has orders without end, so the search by orders takes it for stuck. But it only goes round among a few states.
This search takes every step from each distinct state. A program passes if no law breaks, and if from every state it
can still come to rest, which a fair scheduler then makes it do. It gives no answer where it cannot see all of a state.
"""

import enum
import random
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from operator import attrgetter

import msgspec

from ..actors.engine import ActorEngine
from ..actors.schedulers.controlled import ControlledScheduler
from ..actors.schedulers.offers import DeliveryStep
from ..actors.searchable import Case
from ..core.choice import Choice
from ..core.choosers import Repeat
from .exercise import MODULE

_ATOMS = (type(None), bool, int, float, str, bytes)


class Opaque(Exception):
    """Two states might differ in a way that cannot be seen."""


@dataclass(frozen=True)
class Survey:
    states: int
    #: Choices that break a law, if any do.
    failing: Sequence[Choice] | None = None
    comes_to_rest: bool = False


class StateSearch:
    def __init__(self, engine: ActorEngine, case: Case, after_run: Callable[[], None]) -> None:
        self._engine, self._case, self._after_run = engine, case, after_run

    def goes_round(self, choices: Sequence[Choice]) -> bool:
        """Whether a run comes back to a state that it has been in."""
        stepper, seen = self._after([]), set()
        for choice in choices:
            if (state := _state_of(stepper)) in seen:
                return True
            seen.add(state)
            _take(stepper, choice)
        return False

    def survey(self) -> Survey:
        ways_in: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
        queue: deque[tuple[list[Choice], Hashable]] = deque([([], None)])
        at_rest = []
        while queue:
            choices, before = queue.popleft()
            stepper = self._after(choices)
            state = _state_of(stepper)
            is_new = state not in ways_in
            ways_in[state].append(before)
            steps = stepper.steps()
            if not steps and not stepper.finish().ok:
                return Survey(len(ways_in), choices)
            if is_new:
                at_rest += [state] * (not steps)
                queue += [([*choices, Choice(step.name)], state) for step in steps]
        can_rest = {None, *at_rest}
        while at_rest:
            earlier = set(ways_in[at_rest.pop()]) - can_rest
            can_rest |= earlier
            at_rest += earlier
        return Survey(len(ways_in), comes_to_rest=can_rest >= ways_in.keys())

    def _after(self, choices: Sequence[Choice]) -> ControlledScheduler:
        stepper = self._engine.begin(self._case, [])
        for choice in choices:
            _take(stepper, choice)
        self._after_run()
        return stepper


def _take(stepper: ControlledScheduler, choice: Choice) -> None:
    letter = Repeat([choice]).choose(stepper.steps(), stepper.now())
    if not isinstance(letter, DeliveryStep):
        raise Opaque
    stepper.take(letter)


def _state_of(stepper: ControlledScheduler) -> Hashable:
    """With any delay allowed and no handler that reads the clock, time is no part of a state."""
    if stepper.read_clock:
        raise Opaque
    mail = defaultdict(list)
    for letter in sorted(stepper.offers.waiting(), key=attrgetter("number")):
        delivery = letter.delivery
        mail[delivery.sender, delivery.to, delivery.due is None].append((letter.delay, frozen(delivery.body)))
    actors = []
    for name, actor in {**stepper.cast, **stepper.actors}.items():
        if any(vars(owner).get("__slots__") for owner in type(actor).__mro__ if owner.__module__ == MODULE):
            raise Opaque
        fields, drawn = {key: value for key, value in vars(actor).items() if key != "sender"}, actor._context.random
        actors.append(
            (name, type(actor).__name__, name in stepper.actors, frozen(fields), drawn and hash(drawn.getstate()[1]))
        )
    queues = frozenset((key, tuple(letters)) for key, letters in mail.items())
    return frozenset(actors), queues, hash(random.getstate()[1])


def frozen(value: object, depth: int = 20) -> Hashable:
    """All that a value holds, in a form that can be compared. Raises `Opaque`."""
    kind = type(value)
    if kind in _ATOMS:
        return kind, value
    if isinstance(value, enum.Enum):
        return kind.__name__, value.name
    if isinstance(value, msgspec.Struct):
        parts: object = msgspec.structs.astuple(value)
    elif isinstance(value, dict) and not hasattr(value, "__dict__"):
        parts = list(value.items())
    elif isinstance(value, tuple | list | deque | set | frozenset) and not hasattr(value, "__dict__"):
        parts = list(value)
    elif all(owner.__module__ == MODULE and "__slots__" not in vars(owner) for owner in kind.__mro__[:-1]):
        parts = list(getattr(value, "__dict__", {}).items())
    else:
        raise Opaque
    if not depth:
        raise Opaque
    assert isinstance(parts, list | tuple)
    return kind.__name__, tuple(frozen(part, depth - 1) for part in parts)
