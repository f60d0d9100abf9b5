"""A scenario in a trace. A file can ask only for a call that the check itself might make."""

from collections.abc import Callable
from typing import Any

import msgspec

from ..core.errors import BadInput, printable, quoted
from ..core.record import Recording
from ..core.text.masking import Mask
from .guesses import SAMPLES, source_of
from .operations import SPECIAL, Call, How
from .scenario import Scenario
from .subject import Subject

_SAMPLES = {source_of(each): each for each in SAMPLES}


class _Call(msgspec.Struct, array_like=True):
    name: str
    how: str
    args: list[str]
    kwargs: dict[str, str]


class _Scenario(msgspec.Struct):
    construction: _Call
    is_async: bool
    before: list[_Call]
    threads: list[list[_Call]]
    after: list[_Call]


def as_options(subject: Subject, scenario: Scenario) -> object:
    def text(value: object) -> str:
        """The user's own text is kept out, since it could not be replayed."""
        source = source_of(value)
        return Mask().scrub(source) if source in _SAMPLES or type(value) in (int, float) else "?"

    def stored(call: Call) -> _Call:
        return _Call(call.name, call.how.name, list(map(text, call.args)), {k: text(v) for k, v in call.kwargs.items()})

    threads = [list(map(stored, each)) for each in scenario.threads]
    before, after = list(map(stored, scenario.before)), list(map(stored, scenario.after))
    return _Scenario(stored(subject.construction), subject.is_async, before, threads, after)


def recorded_in(trace: Recording, make: Callable[..., object]) -> tuple[Subject, Scenario]:
    def value(text: str) -> Any:
        if text == "?":
            raise BadInput(
                f"{trace.path}: its calls had arguments of your own, which a trace does not hold. Use its test"
            )
        return _SAMPLES[text] if text in _SAMPLES else msgspec.json.decode(text, type=int | float)

    def call(stored: _Call) -> Call:
        if stored is not found.construction and stored.name.startswith("_") and stored.name not in SPECIAL:
            raise BadInput(f"{trace.path}: {quoted(stored.name)} is no public operation")
        kwargs = {name: value(each) for name, each in stored.kwargs.items()}
        return Call(stored.name, How[stored.how], tuple(map(value, stored.args)), kwargs)

    try:
        found = msgspec.convert(trace.header.options["scenario"], _Scenario)
        threads = tuple(tuple(map(call, each)) for each in found.threads)
        scenario = Scenario(tuple(map(call, found.before)), threads, tuple(map(call, found.after)))
        return Subject(make, call(found.construction), is_async=found.is_async), scenario
    except (msgspec.DecodeError, msgspec.ValidationError, KeyError) as error:
        raise BadInput(f"{trace.path}, line 1: damaged scenario: {printable(str(error))}") from None
