"""Takes down each handler's lines as it runs, and the fields that it leaves."""

import re
from collections import ChainMap
from collections.abc import Collection, Container, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field

from ...core.choice import Step
from ...core.errors import recordable
from ...core.inspection import Paused
from ...core.narrator import Narrator, cite
from ...core.record import Line
from ...core.source import Footprints, Source, class_source
from ...core.story import Story, StoryStep
from ...core.text.masking import Mask
from ..schedulers.pending_mail import DeliveryStep
from .fields import fields_of

_LITERAL = re.compile(r"""(["'])(.*?)\1""")


@dataclass
class _Handling:
    step: DeliveryStep | Line
    number: int
    source: Source | None = None
    values: dict[str, str] = field(default_factory=dict)


class ActorNarrator(Narrator):
    """It listens to a replay too, in which a step's number is its delivery's."""

    def __init__(self, wanted: Container[int], mask: Mask) -> None:
        self.mask = mask
        #: The text that the trace holds in any case: names, and whatever messages and events have carried so far.
        self._written: dict[str, None] = {}
        self._wanted = wanted
        self._count = 0
        self._handled: dict[int, _Handling] = {}
        self._in_progress = ExitStack()

    def before_step(self, run: Paused, step: Step | Line) -> None:
        assert isinstance(step, DeliveryStep | Line)
        self._in_progress.close()
        self._count = step.n if isinstance(step, Line) else self._count + 1
        if self._count in self._wanted:
            handling = self._handled[id(step)] = _Handling(step, self._count)
            if (actor := run.actor_named(step.to if isinstance(step, Line) else step.actor)) is not None:
                footprints = Footprints(actor)
                self._in_progress.callback(self._note, handling, actor, footprints)
                self._in_progress.enter_context(footprints.following())

    def delivered(self, run: Paused, line: Line) -> None:
        self._written |= dict.fromkeys(_strings_in([line.sender, line.to, line.body, line.events]))
        self._in_progress.close()

    def finished(self, run: Paused) -> None:
        self._in_progress.close()

    def story(self, raced: Collection[Step] = ()) -> Story:
        story = Story()
        story.steps = [_told(each, story) for each in self._handled.values()]
        return story

    def tell(self, step: Step, story: Story) -> StoryStep:
        return _told(self._handled[id(step)], story)

    def _note(self, handling: _Handling, actor: object, footprints: Footprints) -> None:
        handling.source = source = footprints.source() or class_source(type(actor))
        literals = {text for line in (source.lines if source else ()) for _, text in _LITERAL.findall(line)}
        known = ChainMap(self._written, dict.fromkeys(literals))
        fields = fields_of(actor, self.mask.without_text(but=known))
        handling.values = {recordable(name): recordable(value, 200) for name, value in fields.items()}


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(each)


def _told(handling: _Handling, story: Story) -> StoryStep:
    step = handling.step
    line, kind = (step, step.type) if isinstance(step, Line) else (step.delivery, type(step.delivery.body).__name__)
    told = StoryStep(thread=line.to, text=f"gets {kind} from {line.sender}", step=handling.number, t=line.t, n=line.n)
    told.delivers = True
    told.raised = line.crashed is not None
    told.values = handling.values
    return cite(story, told, handling.source)
