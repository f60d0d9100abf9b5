"""A history that nothing explains, in words: a table of its calls, and what they give one at a time."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import zip_longest

from ..core.errors import printable, recordable
from ..core.text.masking import Mask
from .scenario import AFTER, BEFORE, History, Place
from .spec import Results, Spec
from .values import ATOM, BLOCKED, NONE, RAISES, Value, fits, text_of

LONGEST_RESULT = 60
MOST_OUTCOMES = 4


class Finding:
    def __init__(self, spec: Spec, history: History) -> None:
        self.subject = spec.subject
        self.history = history
        self.scenario = history.scenario
        self._spec = spec
        self._mask = Mask()
        self.places = self.scenario.places()
        self.results = history.results_at(self.places)

    @cached_property
    def outcomes(self) -> list[Results]:
        """What the calls can give one at a time."""
        return self._spec.all_outcomes(self.history)

    @cached_property
    def odd(self) -> list[int]:
        """Which of the places have a result that no order gives. It may be only their mix that none does."""
        made = (index for index, place in enumerate(self.places) if place in self.history.results)
        return [index for index in made if not any(fits(self.results[index], each[index]) for each in self.outcomes)]

    @property
    def crashed(self) -> bool:
        return any(self.results[index].kind is RAISES for index in self.odd)

    @cached_property
    def disputed(self) -> list[int]:
        """The places whose results any order differs in."""
        indexes = [index for index, place in enumerate(self.places) if place in self.history.results]
        return [index for index in indexes if not all(fits(self.results[index], each[index]) for each in self.outcomes)]

    def headline(self) -> str:
        unsafe = f"{self.subject.name} is not {self.subject.stage.noun}-safe"
        if blocked := self.history.blocked:
            calls = " and ".join(self._label(each) for each in blocked)
            return f"{unsafe}: {calls} {'never returns' if len(blocked) == 1 else 'never return'}."
        if not self.odd:
            return f"{unsafe}: no order of the calls, one at a time, gives these results together."
        index = max(self.odd, key=lambda each: self.results[each].kind is RAISES)
        place = self.places[index]
        result = self.results[index]
        deed = f"raised {result.value}" if result.kind is RAISES else f"gave {self._text(place, result)}"
        return f"{unsafe}: {'afterward, ' if place.part == AFTER else ''}{self._label(place)} {deed}."

    def table(self) -> list[str]:
        subject = self.subject
        parts = range(len(self.scenario.threads))
        columns = [[subject.name_of(part), *self._rows(part)] for part in parts]
        widths = [max(map(len, each)) + 5 for each in columns]
        rows = ("".join(map(str.ljust, row, widths)).rstrip() for row in zip_longest(*columns, fillvalue=""))
        made = self._mask.scrub(f"{subject.name}({subject.construction.written})")
        before = [made] if subject.construction.written and subject.make is subject.kind else []
        return [*_titled("first", [*before, *self._rows(BEFORE)]), *rows, *_titled("then", self._rows(AFTER))]

    def expected(self) -> list[str]:
        if self.history.blocked:
            return ["One at a time, no order of these calls ends that way."]
        told = self.odd[:1] or self.disputed
        if len(told) == 1:
            place = self.places[told[0]]
            deeds = dict.fromkeys(self._deed(place, each[told[0]]) for each in self.outcomes)
            return [f"One at a time, {self._label(place)} {' or '.join(list(deeds)[:MOST_OUTCOMES])}."]
        texts = (" and ".join(self._text(self.places[index], each[index]) for index in told) for each in self.outcomes)
        calls = " and ".join(self._label(self.places[index]) for index in told)
        return [f"One at a time, {calls} give {', or '.join(list(dict.fromkeys(texts))[:MOST_OUTCOMES])}."]

    def _rows(self, part: int) -> list[str]:
        rows = []
        for place, result in zip(self.places, self.results, strict=True):
            if place.part == part and place in self.history.results:
                is_plain = result == NONE and self.places.index(place) not in self.disputed
                rows.append(self._label(place) + ("" if is_plain else f" -> {self._text(place, result)}"))
        return rows

    def _label(self, place: Place) -> str:
        return recordable(self._mask.scrub(self.scenario.call(place).source("")), 2 * LONGEST_RESULT)

    def _deed(self, place: Place, result: Value) -> str:
        text = self._text(place, result)
        return text if result is BLOCKED or result.kind is RAISES else f"gives {text}"

    def _text(self, place: Place, result: Value) -> str:
        if result is BLOCKED or result.kind is RAISES:
            return "never returns" if result is BLOCKED else f"raises {result.value}"
        is_secret = self._mask.under(self.scenario.call(place).name).secrecy > self._mask.secrecy
        if is_secret and (result.parts or (result.kind is ATOM and isinstance(result.value, str | bytes))):
            return "<hidden>"
        return printable(recordable(self._mask.scrub(text_of(result)), LONGEST_RESULT))


def _titled(title: str, rows: Sequence[str]) -> Iterator[str]:
    return (f"{'' if number else title + ':':7}{row}" for number, row in enumerate(rows))
