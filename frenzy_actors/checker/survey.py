"""Finds out, one call at a time, how to make an object, which calls work on it, and the states that those lead to."""

import inspect
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest

from ..core.errors import BadInput, printable, quoted
from ..search.budget import Budget
from .guesses import Arguments, Domain, Guesser
from .operations import Call, How, Operation, operations_of, parameters_of
from .scenario import BEFORE, Calls, History, Place
from .spec import Spec
from .subject import Subject
from .values import ATOM, BLOCKED, LIVE, NONE, RAISES, TEXT, Value

#: So many states are kept for each length of set-up, and an argument is guessed in so many of them.
MOST_STATES, LONGEST_SETUP = 10, 3
GUESSING_STATES = 6
MOST_ATTRIBUTES = 6
#: The clock is read after so many sequences.
AT_A_TIME = 25
_STATISTIC = re.compile(r"(^|_)(hits?|miss(es)?|lookups|evictions|stats)(_|$)")
_WRONG_ARGUMENTS = ("TypeError", "AttributeError")
_HOW_TO_SUPPLY = "Supply arguments with --call, or in Python with `arguments`"

Given = Mapping[str, Sequence[object]]


@dataclass
class Survey:
    spec: Spec
    #: By each operation's name, the calls of it that work; and for each other name, why there are none.
    calls: dict[str, list[Call]] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    #: Calls that lead to each distinct state, the shortest first.
    setups: list[Calls] = field(default_factory=lambda: [()])
    #: The calls that have been seen to change the state, to wait for ever, to give something, and to give a view.
    changing: set[Call] = field(default_factory=set)
    blocking: set[Call] = field(default_factory=set)
    telling: set[Call] = field(default_factory=set)
    giving_views: set[Call] = field(default_factory=set)
    #: The object's public attributes, which are only read afterward, and the names of those that are not read.
    attributes: list[Call] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    #: Those of the unread that are read after all in a scenario which has a data race on them.
    statistics: list[str] = field(default_factory=list)

    def leave_out(self, name: str, reason: str) -> None:
        self.calls.pop(name, None)
        self.skipped[name] = printable(reason)
        self.setups = [each for each in self.setups if all(call.name != name for call in each)]
        self.attributes = [each for each in self.attributes if each.name != name]


def make_subject(make: Callable[..., object], given: Given, skip: Collection[str]) -> Subject:
    """Raises `BadInput` if no object can be made."""
    guesser = Guesser(_constructor_parameters(make), given)
    guesses = [guess[0] for guess in guesser.guesses()]
    if "__init__" in given:
        guesses = [_as_arguments(given["__init__"][0])]
    else:
        guesses = [each for guess in guesses for each in (guesser.with_little_room(guess), guess)]
    subject = Subject(make, is_async=isinstance(make, type) and _is_async(make, skip))
    troubles = []
    for construction in dict.fromkeys(Call("__init__", How.CALL, *each) for each in guesses):
        subject.construction = construction
        (history,) = Spec(subject).play([()])
        if history.trouble is not None and "no running event loop" in history.trouble[1] and not subject.is_async:
            subject = Subject(make, construction, is_async=True)
            (history,) = Spec(subject).play([()])
        if history.trouble is None:
            assert subject.kind is not None
            if not subject.is_async and _is_async(subject.kind, skip):
                return Subject(make, construction, is_async=True)
            return subject
        troubles.append(f"{subject.name}({construction.written}): {history.trouble[1]}")
    advice = "Name a function with no arguments that makes one, or give --call '__init__(...)'"
    raise BadInput(printable(f"no object could be made. {troubles[0]}. {advice}"))


def _constructor_parameters(make: Callable[..., object]) -> list[inspect.Parameter]:
    return [each for each in parameters_of(make) if each.name != "self"]


def _is_async(kind: type, skip: Collection[str]) -> bool:
    return any(each.is_async and each.name not in skip for each in operations_of(kind)[0])


def _as_arguments(given: object) -> Arguments:
    return given if type(given) is tuple else (given,), {}


def survey(subject: Subject, given: Given, only: Collection[str], skip: Collection[str], budget: Budget) -> Survey:
    found = Survey(Spec(subject))
    (fresh,) = found.spec.play([()], with_states=True)
    assert subject.kind is not None
    assert fresh.states is not None
    operations, found.skipped = operations_of(subject.kind)
    fields = _public_fields(fresh.states[0])
    _check_names(subject, operations, {*found.skipped, *fields}, given, [*only, *skip])
    if all(each.is_in_c or each.how is How.GET for each in operations) and any(each.is_in_c for each in operations):
        raise BadInput(f"{subject.name} is written in C, where the check cannot make threads take turns")
    found.skipped |= dict.fromkeys(skip, "you asked for that")
    names = {each.name for each in operations}
    surveyor = _Surveyor(found, given, fresh.states[0], budget)
    waiting = [each for each in operations if each.name not in skip]
    for length in range(1, LONGEST_SETUP + 1):
        waiting = [each for each in waiting if not surveyor.find_calls(each, is_last_try=length == LONGEST_SETUP)]
        surveyor.find_states(length)
    fields = {name: value for name, value in fields.items() if name not in names and name not in skip}
    read = [name for name, value in fields.items() if not found.telling or _is_a_result(name, value)][:MOST_ATTRIBUTES]
    found.attributes = [Call(each, How.GET) for each in read]
    found.unread = [name for name, value in fields.items() if name not in read and value.kind is not LIVE]
    found.statistics = [name for name in found.unread if fields[name].kind is ATOM and _STATISTIC.search(name)]
    return found


def _public_fields(state: Value) -> dict[str, Value]:
    _, names, values = state.parts[1]
    pairs = zip(names, values, strict=True) if type(names) is tuple else ()
    return {name: value for name, value in pairs if not name.startswith("_")}


def _is_a_result(name: str, value: Value) -> bool:
    """Such as a balance. A container is mostly the workings.

    A statistic may be exact and yet differ from every sequential order: a sound cache lets two threads miss one key.
    """
    return value.kind in (ATOM, TEXT) and not _STATISTIC.search(name)


def _check_names(
    subject: Subject, operations: Sequence[Operation], others: set[str], given: Given, names: Iterable[str]
) -> None:
    known = {each.name for each in operations} | others
    everyone = chain(_constructor_parameters(subject.make), *(each.parameters for each in operations))
    unknown = [each for each in names if each not in known]
    unknown += given.keys() - known - {"__init__"} - {each.name for each in everyone}
    if unknown:
        listed = ", ".join(sorted({each.name for each in operations})) or "none"
        raise BadInput(printable(f"{subject.name} has no operation {quoted(unknown[0])}. It has: {listed}"))


class _Surveyor:
    def __init__(self, found: Survey, given: Given, fresh: Value, budget: Budget) -> None:
        self._budget = budget
        self._found = found
        self._given = given
        self._states = {fresh}
        self._tried: set[Calls] = set()

    def find_calls(self, operation: Operation, *, is_last_try: bool) -> bool:
        """Whether that is settled. One that only ever raises may yet work in a state that others lead to."""
        found = self._found
        name = operation.name
        by_parameter: Mapping[str, Domain] = {each: values for each, values in self._given.items() if each != name}
        guesser = Guesser(operation.parameters, by_parameter)
        is_given = name in self._given and operation.how is not How.GET
        guesses = [list(map(_as_arguments, self._given[name]))] if is_given else guesser.guesses()
        first: History | None = None
        for guess in guesses:
            if self._budget.is_spent:
                if name not in found.calls:
                    found.leave_out(name, "the time ran out before its turn")
                return True
            calls = [Call(name, operation.how, *each) for each in guess]
            histories = self._try(calls, found.setups[:: max(1, len(found.setups) // GUESSING_STATES)])
            if name in found.skipped:
                return True
            results = [_last(each) for each in histories]
            first = first or next(iter(histories), None)
            if any(each is not BLOCKED and each.kind is not RAISES for each in results) or (
                is_last_try and BLOCKED in results
            ):
                more = [] if is_given else [Call(name, operation.how, *each) for each in guesser.with_options(guess[0])]
                more = [each for each in more if not all(_is_misuse(_last(one)) for one in self._try([each], [()]))]
                if name not in found.skipped:
                    found.calls[name] = list(dict.fromkeys([*found.calls.get(name, ()), *calls, *more]))
                return True
            if not is_last_try and not all(map(_is_misuse, results)):
                return False
        if is_last_try and name not in found.calls:
            said = "" if first is None else f", such as {next(reversed(first.messages.values()), '')}"
            advice = f". {_HOW_TO_SUPPLY}" if operation.parameters else ""
            found.leave_out(name, f"every call that was tried raised an exception{said}{advice}")
        return False

    def find_states(self, length: int) -> None:
        found = self._found
        calls = [call for each in zip_longest(*found.calls.values()) for call in each if call is not None]
        new = []
        for history in self._try(calls, [each for each in found.setups if len(each) < length], once=True):
            state = (history.states or [NONE])[-1]
            if _last(history) is not BLOCKED and state not in self._states:
                self._states.add(state)
                new.append(history.scenario.before)
        new = [each for each in new if all(call.name in found.calls for call in each)]
        new.sort(key=_variety, reverse=True)
        found.setups += [*new[: MOST_STATES // 2], *new[MOST_STATES // 2 :: 1 + 2 * len(new) // MOST_STATES]]

    def _try(self, calls: Sequence[Call], setups: Sequence[Calls], *, once: bool = False) -> list[History]:
        found = self._found
        sequences = [
            (*setup, call) for setup in setups for call in calls if not once or (*setup, call) not in self._tried
        ]
        self._tried.update(sequences if once else ())
        histories: list[History] = []
        while sequences and not (histories and self._budget.is_spent):
            size = AT_A_TIME if histories else 1  # the first alone, since a call that hangs takes seconds
            histories += found.spec.play(sequences[:size], with_states=True)
            for culprit, reason in (each.trouble for each in histories if each.trouble):
                found.leave_out((culprit or calls[0]).name, reason)
            sequences = [each for each in sequences[size:] if each[-1].name not in found.skipped]
        histories = [
            each for each in histories if each.trouble is None and len(each.results) == len(each.scenario.before)
        ]
        for history in histories:
            self._note(history)
        return histories

    def _note(self, history: History) -> None:
        found = self._found
        call = history.scenario.before[-1]
        result = _last(history)
        states = history.states or []
        if result is BLOCKED:
            found.blocking.add(call)
            return
        if states[-1] != states[-2]:
            found.changing.add(call)
        if result != NONE:
            found.telling.add(call)
        if result.kind is LIVE and call.how is How.CALL:
            found.giving_views.add(call)


def as_walk(call: Call) -> Call:
    return replace(call, how=How.ITERATE)


def _last(history: History) -> Value:
    return history.results[Place(BEFORE, len(history.scenario.before) - 1)]


def _is_misuse(result: Value) -> bool:
    return result.kind is RAISES and result.value in _WRONG_ARGUMENTS


def _variety(setup: Calls) -> int:
    """How many keys it uses, since an object that is full is where much goes wrong."""
    return len({repr(call.args[:1]) for call in setup})
