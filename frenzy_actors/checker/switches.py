"""Between which lines of a call another thread ran."""

from itertools import groupby
from typing import NamedTuple

from ..core.choice import Step
from ..core.inspection import Observer, Paused
from ..core.origin import Origin, origin_of
from ..core.record import Line
from ..core.stacks import SourceLocation, site_at
from ..core.text.masking import Mask
from ..threads.calls import program_frames
from ..threads.steps import Op
from ..threads.verbs import Verb
from .program import ScenarioProgram
from .scenario import Place

MOST_TOLD = 3


class _Sight(NamedTuple):
    """A step in a call, with the lines that the call stood at, outermost first."""

    place: Place
    lines: tuple[SourceLocation, ...]


class Switches(Observer):
    def __init__(self, program: ScenarioProgram) -> None:
        self._program = program
        self._sights: list[_Sight] = []
        self._returned = 0

    def before_step(self, run: Paused, step: Step | Line) -> None:
        assert isinstance(step, Op)
        self._note_returns()
        history = self._program.history
        who = step.owner.thread.name if step.task is None else step.task.title
        place = next((each for each in history.blocked if self._program.subject.name_of(each.part) == who), None)
        if place is None or (step.is_of_a_loop and step.verb is not Verb.RESUME):
            return
        frames = reversed(program_frames(step.owner.thread)) if step.task is None else step.task.frames()
        own = (each for each in frames if origin_of(each.f_code.co_filename) is not Origin.TOOLKIT)
        sites = (site_at((each.f_code, each.f_lasti)) for each in own if not _is_plumbing(each.f_globals))
        self._sights.append(_Sight(place, tuple(filter(None, sites))))

    def finished(self, run: Paused) -> None:
        self._note_returns()

    def _note_returns(self) -> None:
        """A call may have no step of its own."""
        returned = self._program.history.returned
        self._sights += [_Sight(each, ()) for each in returned[self._returned :] if each.part >= 0]
        self._returned = len(returned)

    def sentences(self) -> list[str]:
        name_of = self._program.subject.name_of
        turns = [list(group) for _, group in groupby(self._sights, lambda each: each.place.part)]
        told = []
        for number, turn in enumerate(turns):
            first = turn[0]
            earlier = next((at for at in reversed(range(number)) if turns[at][-1].place.part == first.place.part), -1)
            last = turns[earlier][-1] if earlier >= 0 else None
            if not first.lines or not number:
                continue
            others = dict.fromkeys(name_of(each[0].place.part) for each in turns[earlier + 1 : number])
            who = " and ".join(others).capitalize()
            if last is not None and last.place == first.place and last.lines:
                told.append(f"{who} ran {_between(last.lines, first.lines)}.")
            elif self._program.subject.is_async:
                told.append(f"{who} ran while {name_of(first.place.part)} was at {_quoted(first.lines[-1])}.")
        return list(dict.fromkeys(told))[:MOST_TOLD]


def _is_plumbing(names: dict[str, object]) -> bool:
    return str(names.get("__name__")).partition(".")[0] in ("threading", "asyncio", "contextlib")


def _between(before: tuple[SourceLocation, ...], after: tuple[SourceLocation, ...]) -> str:
    """In the outermost function that has moved on."""
    for one, other in zip(before, after, strict=False):
        if one != other:
            return f"between {_quoted(one)} and {_quoted(other)}"
    return f"in the middle of {_quoted(min(before, after, key=len)[-1])}"


def _quoted(site: SourceLocation) -> str:
    return f"{site} ({Mask().scrub(site.source, is_source=True)})" if site.source else f"{site} (in {site.function})"
