"""Arguments for a call that nobody has written: from a tiny domain, so that calls meet on the same keys."""

import inspect
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from typing import Any

MOST_GUESSES = 40
#: So many calls are made of one guess, and so many more with an optional argument.
MOST_CALLS, MOST_OPTIONAL = 6, 3

Domain = Sequence[object]
Arguments = tuple[tuple[Any, ...], dict[str, Any]]


def gives_one(*args: object, **kwargs: object) -> int:
    return 1


def gives_two(*args: object, **kwargs: object) -> int:
    return 2


def makes(*args: object, **kwargs: object) -> object:
    return object()


async def fetches(*args: object, **kwargs: object) -> int:
    import asyncio

    return await asyncio.sleep(0.01, 1)


#: How a test would write those.
SOURCES: dict[object, str] = {
    gives_one: "lambda *args, **kwargs: 1",
    gives_two: "lambda *args, **kwargs: 2",
    makes: "lambda *args, **kwargs: object()",
    fetches: "lambda *args, **kwargs: asyncio.sleep(0.01, 1)",
}
KEYS, NUMBERS, PLACES, FLAGS, BYTES = ("a", "b", "c"), (1, 2), (0, 1), (True, False), (b"a", b"b")
FUNCTIONS, FACTORIES, FETCHERS = (gives_one, gives_two), (makes,), (fetches,)
LISTS, NUMBER_LISTS, DICTS = (["a"], ["a", "b"]), ([1], [1, 2]), ({"a": 1}, {"a": 2, "b": 2})
CAPACITY, LONG_TIME = (2,), (600,)
_FALLBACKS: tuple[Domain, ...] = (NUMBERS, KEYS, FUNCTIONS, LISTS, NUMBER_LISTS, DICTS, BYTES, FETCHERS)
#: Every value that is ever guessed.
SAMPLES = [each for domain in (*_FALLBACKS, PLACES, FLAGS, FACTORIES, LONG_TIME) for each in domain]

_CAPACITY = re.compile(r"max|capacity|limit|size$|^size|burst")
_BY_NAME: tuple[tuple[re.Pattern[str], Domain], ...] = tuple(
    (re.compile(pattern), domain)
    for pattern, domain in (
        (r"factory|creat|constructor|maker", FACTORIES),
        (r"func|^fn?$|callback|callable|^cb$|handler|listener|loader|getter|compute|predicate|receiver", FUNCTIONS),
        (r"ttl|expir|lifetime|period|max_?age", LONG_TIME),
        (r"^(is|has|use|allow)_|^block", FLAGS),
        (r"index|^idx$|^pos|^i$|offset", PLACES),
        (r"mapping|^other$|^dict", DICTS),
        (r"^(keys|names|items|values|iterable|elements|seq|sequence)$", LISTS),
        (r"key|^k$|name|(^|_)id$|path|topic|event|user|url|host|label|tag|channel|account|word|text|^s$", KEYS),
    )
)
_BY_ANNOTATION: tuple[tuple[re.Pattern[str], Domain], ...] = tuple(
    (re.compile(pattern), domain)
    for pattern, domain in (
        (r"Callable.*(Awaitable|Coroutine)", FETCHERS),
        (r"Callable", FUNCTIONS),
        (r"\b(dict|Dict|Mapping)\b", DICTS),
        (r"\b(list|List|Iterable|Sequence|Collection)\[(int|float)", NUMBER_LISTS),
        (r"\b(list|List|Iterable|Sequence|Collection)\b", LISTS),
        (r"\bstr\b", KEYS),
        (r"\bbytes\b", BYTES),
        (r"\bbool\b", FLAGS),
        (r"\b(int|float)\b", NUMBERS),
    )
)
_BY_DEFAULT: dict[type, Domain] = {bool: FLAGS, int: NUMBERS, float: NUMBERS, str: KEYS, bytes: BYTES}


def source_of(value: object) -> str:
    return SOURCES[value] if inspect.isfunction(value) and value in SOURCES else repr(value)


class Guesser:
    def __init__(self, parameters: Sequence[inspect.Parameter], given: Mapping[str, Domain]) -> None:
        """`given` has the user's own values, by a parameter's name."""
        self._given = given
        named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
        self._required = [each for each in named if each.default is each.empty]
        self._optional = [each for each in named if each.default is not each.empty and not each.name.startswith("_")]
        self._takes_more = any(each.kind is each.VAR_POSITIONAL for each in parameters)
        self._named = named

    def guesses(self) -> Iterator[list[Arguments]]:
        """The likeliest first. Each is a few calls that differ only in their values."""
        choices = [self._domains(each) for each in self._required]
        places = product(*(range(len(each)) for each in choices[:4]))
        for place in islice(sorted(places, key=lambda each: (sum(map(bool, each)), sum(each))), MOST_GUESSES):
            domains = [each[index] for each, index in zip(choices, [*place, *[0] * len(choices)], strict=False)]
            yield [self._arguments(values) for values in _combinations(domains)]
        for more in ((KEYS,), (KEYS, NUMBERS), (NUMBERS,), (DICTS,)) if self._takes_more and not choices else ():
            yield [(values, {}) for values in _combinations(more)]

    def with_options(self, arguments: Arguments) -> Iterator[Arguments]:
        for each in self._optional[:MOST_OPTIONAL]:
            domain = (0,) if "timeout" in each.name else self._domains(each)[0]
            for value in islice((value for value in domain if not _is_default(value, each)), 1):
                yield self._with(arguments, each, value)
        if self._takes_more and not self._named:
            yield (*arguments[0], KEYS[0]), arguments[1]

    def with_little_room(self, arguments: Arguments) -> Arguments:
        """For a constructor, since many races need an object that is full."""
        for each in self._optional:
            if each.name in self._given:
                arguments = self._with(arguments, each, self._given[each.name][0])
            elif self._domains(each)[0] is CAPACITY:
                arguments = self._with(arguments, each, CAPACITY[0])
        return arguments

    def _with(self, arguments: Arguments, parameter: inspect.Parameter, value: object) -> Arguments:
        args, kwargs = arguments
        if parameter.kind is not parameter.POSITIONAL_ONLY:
            return args, kwargs | {parameter.name: value}
        return ((*args, value), kwargs) if self._named.index(parameter) == len(args) else arguments

    def _arguments(self, values: Sequence[object]) -> Arguments:
        pairs = list(zip(self._required, values, strict=True))
        args = tuple(value for each, value in pairs if each.kind is not each.KEYWORD_ONLY)
        return args, {each.name: value for each, value in pairs if each.kind is each.KEYWORD_ONLY}

    def _domains(self, parameter: inspect.Parameter) -> list[Domain]:
        name = parameter.name.lower()
        if parameter.name in self._given:
            return [self._given[parameter.name]]
        annotation = "" if parameter.annotation is parameter.empty else str(parameter.annotation)
        typed = next((domain for pattern, domain in _BY_ANNOTATION if pattern.search(annotation)), None)
        typed = typed or _BY_DEFAULT.get(type(parameter.default))
        named = next((domain for pattern, domain in _BY_NAME if pattern.search(name)), None)
        if named is None and _CAPACITY.search(name):
            named = CAPACITY
        agree = typed is None or (typed, named) in [(NUMBERS, PLACES), (NUMBERS, LONG_TIME), (FUNCTIONS, FACTORIES)]
        likely = [named, typed] if agree or (typed is NUMBERS and named is CAPACITY) else [typed]
        return list({id(each): each for each in (*likely, *_FALLBACKS) if each is not None}.values())


def _is_default(value: object, parameter: inspect.Parameter) -> bool:
    return type(value) is type(parameter.default) and bool(value == parameter.default)


def _combinations(domains: Sequence[Domain]) -> list[tuple[object, ...]]:
    """The first argument takes every value. Two of one domain, as for a transfer, mostly differ."""
    found = list(islice(product(*reversed(domains)), 100))
    found.sort(key=lambda values: len(set(map(id, values))) < len(values) and domains[0] is KEYS)
    return [values[::-1] for values in found[:MOST_CALLS]]
