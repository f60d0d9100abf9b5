"""Which scenarios to play.

Every pair of operations has its turn before any has a second, and each begins with calls that meet: those whose order
matters, in as many different ways as can be found. Then scenarios grow.
"""

from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations_with_replacement, count, zip_longest
from random import Random

from .operations import Call
from .scenario import BEFORE, Calls, History, Scenario
from .survey import Survey, as_walk
from .values import NONE, RAISES, TEXT, Value

#: For each pair, so many pairs of calls are tried one at a time, to pick the ones that differ.
CANDIDATES = 16
LONGEST_THREAD = 3
#: One scenario in so many has more than one call on a thread.
GROWING_TURN = 5
#: After a scenario come so many calls that only look, and so many that change something too.
MOST_LOOKS, MOST_PROBES = 6, 3
#: A pair has no new scenario left once so many in a row were played before.
MOST_REPEATS = 30


class Planner:
    def __init__(self, survey: Survey, names: Sequence[str], threads: int, seed: int) -> None:
        self._survey = survey
        self._names = names
        self._threads = threads
        self._random = Random(seed)
        self._seen: set[Hashable] = set()
        self.pairs = list(combinations_with_replacement(names, 2))

    def scenarios(self) -> Iterator[Scenario]:
        changing = {each.name for each in self._survey.changing}
        pairs = sorted(self.pairs, key=lambda pair: -sum(name in changing for name in pair))
        turns = deque(self._of_pair(*pair) for pair in pairs)
        while turns:
            if (scenario := next(turns[0], None)) is None:
                turns.popleft()
            else:
                turns.rotate(-1)
                yield scenario

    def _of_pair(self, first: str, second: str) -> Iterator[Scenario]:
        calls = self._survey.calls
        if first not in calls or second not in calls:
            return
        chosen = self._that_differ(calls[first], calls[second])
        repeats = 0
        for turn in count():
            if first not in calls or second not in calls or repeats > MOST_REPEATS:
                return
            before, one, other = chosen.pop() if chosen else self._draw(calls[first], calls[second])
            threads: list[Calls] = [(one,), (other,), *((self._any_call(),) for _ in range(self._threads - 2))]
            if (turn + 1) % GROWING_TURN == 0 or (repeats > 3 and not chosen):
                threads = [self._longer(each) for each in threads]
            key = before, tuple(sorted(threads, key=repr))
            if key in self._seen:
                repeats += 1
            else:
                repeats = 0
                self._seen.add(key)
                yield Scenario(before, tuple(threads), self._looks([*before, *(each[0] for each in threads)]))

    def _draw(self, ones: Sequence[Call], others: Sequence[Call]) -> tuple[Calls, Call, Call]:
        random = self._random
        before = random.choice(self._survey.setups)
        if random.random() < 0.15:  # the state may be where we cannot see it
            before = tuple(self._any_call(everyone=True) for _ in range(random.randint(0, 2)))
        return before, random.choice(ones), random.choice(others)

    def _that_differ(self, ones: Sequence[Call], others: Sequence[Call]) -> list[tuple[Calls, Call, Call]]:
        """The most promising last."""
        plain = [((), ones[0], others[0]), ((), ones[0], others[-1])]
        drawn = [self._draw(ones, others) for _ in range(CANDIDATES)]
        candidates = sorted(dict.fromkeys([*plain, *drawn]), key=lambda each: len(each[0]))
        sequences = [each for before, a, b in candidates for each in ((*before, a, b), (*before, b, a))]
        played = self._survey.spec.play(sequences, with_states=True)
        kinds: dict[tuple[bool, int, Hashable], tuple[Calls, Call, Call]] = {}
        for candidate, forth, back in zip(candidates, played[::2], played[1::2], strict=True):
            kinds.setdefault(_how_they_meet(forth, back, candidate), candidate)
        return [kinds[key] for key in sorted(kinds, key=lambda key: key[:2], reverse=True)][::-1]

    def _any_call(self, *, everyone: bool = False) -> Call:
        calls = self._survey.calls
        names = [each for each in calls if everyone or each in self._names]
        return self._random.choice(calls[self._random.choice(names)])

    def _longer(self, calls: Calls) -> Calls:
        longer = list(calls)
        for _ in range(self._random.choice((0, 1, 1, LONGEST_THREAD - 1))):
            longer.insert(self._random.randint(0, len(longer)), self._any_call())
        return tuple(longer)

    def _looks(self, made: Sequence[Call]) -> Calls:
        survey = self._survey
        keys = {repr(each.args[0]) for each in made if each.args}
        by_name = []
        for calls in survey.calls.values():
            useful = [each for each in calls if each in survey.telling and each not in survey.blocking]
            near = [each for each in useful if not each.kwargs and (not each.args or repr(each.args[0]) in keys)]
            by_name.append(list({repr(each.args[:1]): each for each in near or useful[:1]}.values()))
        self._random.shuffle(by_name)
        found = [call for turn in zip_longest(*by_name) for call in turn if call is not None]
        looks = [
            as_walk(each) if each in survey.giving_views else each for each in found if each not in survey.changing
        ]
        probes = [each for each in found if each in survey.changing][:MOST_PROBES]
        return (*survey.attributes, *looks[:MOST_LOOKS], *(probes * 2)[:MOST_PROBES])


def _how_they_meet(forth: History, back: History, candidate: tuple[Calls, Call, Call]) -> tuple[bool, int, Hashable]:
    """Whether their order matters, how many of them change the state, and what else sets them apart."""
    before, one, other = candidate
    ones, others = (each.results_at(each.made(BEFORE)[len(before) :]) for each in (forth, back))
    first, second = ((each.states or [])[len(before) :] for each in (forth, back))
    changes = tuple(len(states) > 1 and states[0] != states[1] for states in (first, second))
    growth = tuple(_sign(len(repr(states[-1])) - len(repr(states[0]))) for states in (first, second) if states)
    matters = ones != others[::-1] or first[-1:] != second[-1:]
    shape = tuple(map(_shape, (*ones, *others))), changes, growth, one.args[:1] == other.args[:1], bool(before)
    return matters, sum(changes), (*shape, tuple(one.kwargs), tuple(other.kwargs))


def _shape(result: Value) -> Hashable:
    return result if result == NONE or result.kind in (RAISES, TEXT) else result.kind


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)
