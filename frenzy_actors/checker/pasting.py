"""A failure as a test to paste, which needs only the marker of ours."""

import ast
import keyword
import re
from collections.abc import Iterator, Sequence

from ..core.text.masking import Mask
from .guesses import SOURCES, source_of
from .operations import Call, How
from .scenario import AFTER, BEFORE, Place
from .spec import Results
from .telling import Finding
from .values import BLOCKED, OBJECT, RAISES, Value, is_literal, text_of

_ON_THREADS = """\
    threads = [threading.Thread(target=each) for each in ({names})]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()"""
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")


def as_a_test(finding: Finding, *, needs_timing: bool) -> str | None:
    """None if an argument or the maker has no source. `needs_timing` is for tasks that do not begin together."""
    subject = finding.subject
    calls = [subject.construction, *map(finding.scenario.call, finding.places)]
    maker = getattr(subject.make, "__qualname__", "<")
    if "<" in maker or not all(_has_source(value) for call in calls for value in (*call.args, *call.kwargs.values())):
        return None
    title = "_and_".join(sorted({name.strip("_") for name in finding.scenario.methods}))
    imports = f"from {subject.make.__module__} import {maker.partition('.')[0]}"
    made = f"{maker}({subject.construction.written})"
    if (check := _check(finding)) is None:
        line = f"assert thread_safe(lambda: {made}, only={sorted(finding.scenario.methods)})"
        return f"from frenzy_actors import thread_safe\n{imports}\n\n\ndef test_{title}():\n    {line}"
    body = "\n".join(_Writer(finding, *check).lines(made, needs_timing=needs_timing))
    if subject.is_async:
        body = f"    async def main():\n{re.sub(r'(?m)^(?=.)', '    ', body)}\n\n    asyncio.run(main())"
    marker = f"@pytest.mark.frenzy(runs=1000{', sleeps_as_io=True' if needs_timing else ''})"
    heading = f"import {'asyncio' if subject.is_async else 'threading'}\n\nimport pytest\n\n{imports}"
    test = f"{heading}\n\n\n{marker}\ndef test_{title}():\n{body}"
    return test if Mask().scrub(test, is_source=True) == test else None


def _has_source(value: object) -> bool:
    source = source_of(value)
    try:
        return source in SOURCES.values() or ast.literal_eval(source) == value
    except (ValueError, SyntaxError):
        return False


def _check(finding: Finding) -> tuple[list[int], str | None] | None:
    """The places whose results the test keeps, and what it asserts of them. None if no test can tell the failure."""
    outcomes = finding.outcomes
    if any(BLOCKED in each for each in outcomes):
        return None
    if finding.history.blocked:
        return [], None
    everything = [finding.results, *outcomes]
    plain = [index for index in finding.disputed if all(_source(each[index]) for each in everything)]
    allowed = [_as_dict(finding.places, plain, each) for each in outcomes]
    if _as_dict(finding.places, plain, finding.results) not in allowed:
        listed = list(dict.fromkeys(allowed))
        return plain, f"results == {listed[0]}" if len(listed) == 1 else f"results in [{', '.join(listed)}]"
    objects = [index for index in range(len(finding.places)) if all(each[index].kind is OBJECT for each in everything)]
    for one, other in ((one, other) for one in objects for other in objects if one < other):
        are_same = finding.results[one] == finding.results[other]
        if all((each[one] == each[other]) != are_same for each in outcomes):
            first, second = (f"results[{_key(finding.places[index])!r}]" for index in (one, other))
            return [one, other], f"{first} {'is not' if are_same else 'is'} {second}"
    return None


def _source(result: Value) -> str | None:
    return repr(result.value) if result.kind is RAISES else text_of(result) if is_literal(result) else None


def _as_dict(places: Sequence[Place], indexes: Sequence[int], results: Results) -> str:
    return "{" + ", ".join(f"{_key(places[index])!r}: {_source(results[index])}" for index in indexes) + "}"


def _key(place: Place) -> str:
    part = {BEFORE: "before", AFTER: "after"}.get(place.part) or _ORDINALS[place.part]
    return f"{part} {place.number + 1}" if place.number else part


class _Writer:
    def __init__(self, finding: Finding, kept: Sequence[int], claim: str | None) -> None:
        self._finding = finding
        self._kept = kept
        self._claim = claim
        self._is_async = finding.subject.is_async
        name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", finding.subject.name).lower().strip("_")
        is_free = name.isidentifier() and not keyword.iskeyword(name) and name != finding.subject.name
        self._it = name if is_free and name not in ("results", "threads", "thread", "list", *_ORDINALS) else "subject"

    def lines(self, made: str, *, needs_timing: bool) -> Iterator[str]:
        parts = range(len(self._finding.scenario.threads))
        yield f"    {self._it} = {made}"
        if self._kept:
            yield "    results = {}"
        yield from self._calls(BEFORE, "    ")
        for part in parts:
            yield f"\n    {'async ' if self._is_async else ''}def {_ORDINALS[part]}():"
            yield from self._calls(part, "        ", needs_timing=needs_timing)
        yield ""
        if self._is_async:
            yield f"    await asyncio.gather({', '.join(f'{_ORDINALS[part]}()' for part in parts)})"
        else:
            yield _ON_THREADS.format(names=", ".join(_ORDINALS[part] for part in parts))
        yield from self._calls(AFTER, "    ")
        if self._claim is not None:
            yield f"    assert {self._claim}"

    def _calls(self, part: int, indent: str, *, needs_timing: bool = False) -> Iterator[str]:
        finding = self._finding
        for index, place in enumerate(finding.places):
            if place.part != part:
                continue
            results = [each[index] for each in (finding.results, *finding.outcomes)]
            call = finding.scenario.call(place)
            source = self._expression(call, results)
            slot = f"results[{_key(place)!r}]" if index in self._kept else None
            lines = (
                [source]
                if slot is None
                else [source, f"{slot} = None"]
                if call.is_statement
                else [f"{slot} = {source}"]
            )
            if any(each.kind is RAISES for each in results):
                caught = ["except Exception:", "    pass"]
                if slot is not None:
                    caught = ["except Exception as error:", f"    {slot} = type(error).__name__"]
                lines = ["try:", *(f"    {each}" for each in lines), *caught]
            yield from (indent + each for each in (*(["await asyncio.sleep(0)"] if needs_timing else []), *lines))

    def _expression(self, call: Call, results: Sequence[Value]) -> str:
        source = call.source(self._it)
        if self._is_async and call.name in self._finding.subject.awaited:
            if call.how is not How.ITERATE:
                source = f"await {source}"
            elif call.name != "__aiter__":
                source = f"[each async for each in {source.removeprefix('list')[1:-1]}]"
        kinds = {each.kind for each in results if each.kind is not RAISES}
        is_a_box = call.how is not How.ITERATE and len(kinds) == 1 and kinds <= {"list", "dict", "set"}
        return f"{kinds.pop()}({source})" if is_a_box else source
