"""Source and values for a trace that holds none, found by running its program again."""

from collections.abc import Sequence

from ..actors.schedulers.replay import replay_watched
from ..actors.searchable import Searchable
from ..actors.story.narrator import ActorNarrator
from ..core.inspection import Observer, Paused
from ..core.narrator import cite, scrub_sources, tell_ends
from ..core.record import Line
from ..core.source import function_source, source_at
from ..core.story import MOST_STEPS, Story, StoryStep
from ..core.text.masking import Mask, new_mask
from ..threads import RecordedRun, ThreadEngine, ThreadProgram
from ..threads.steps import Controller
from ..threads.story.values import actor_values, handler_of
from ..trace.ending import ending_of
from ..trace.reader import Trace
from ..trace.report.chart import within_limit
from ..trace.selection import Selection


def narrate(
    program: Searchable | ThreadProgram, trace: Trace, selection: Selection, keep_values: bool = False
) -> Story:
    """It tells the selected steps that lead up to the failure, or else the first. Raises `ReplayDiffers`."""
    numbers = [line.n for line in within_limit(trace, selection.of(trace))]
    ending = ending_of(trace)
    if (stored := trace.story()).steps:
        return stored
    if ending.failures:
        last = max(ending.involved, default=max(numbers, default=0))
        numbers = [*([n for n in numbers if n <= last] or numbers)[-MOST_STEPS:], *ending.involved]
    else:
        numbers = numbers[:MOST_STEPS]
    mask = new_mask(keep_values)
    if isinstance(program, ThreadProgram):
        story = _of_threads(program, trace, numbers, mask)
    else:
        narrator = ActorNarrator(set(numbers), mask)
        replay_watched(program, trace, max(numbers, default=0), [narrator])
        story = narrator.story()
    scrub_sources(story, mask)
    return story


def _of_threads(program: ThreadProgram, trace: Trace, numbers: Sequence[int], mask: Mask) -> Story:
    recorded = RecordedRun(trace)
    handlers = _Handlers(numbers, mask)
    engine = ThreadEngine(program, recorded.bounds, keep_values=not mask.is_on)
    engine.replay(trace, None if recorded.schedule else max(numbers, default=None), [handlers])
    if not recorded.schedule:
        return handlers.story
    narrator = engine.narrator(range(len(recorded.schedule) - MOST_STEPS + 1, len(recorded.schedule) + 1))
    run = engine.play(recorded.case, recorded.by_schedule(), [narrator])
    story = narrator.story()
    tell_ends(story, run.failure)
    return story


class _Handlers(Observer):
    """A run on real threads has no one order of steps, so only its deliveries are told."""

    def __init__(self, numbers: Sequence[int], mask: Mask) -> None:
        self._mask = mask
        self.story = Story()
        self._wanted = set(numbers)

    def delivered(self, run: Paused, line: Line) -> None:
        assert isinstance(run, Controller)
        if line.n in self._wanted:
            told = StoryStep(thread=line.to, step=line.n, t=line.t, n=line.n, delivers=True)
            actor = run.actor_named(line.to)
            handler = None if actor is None or line.kind == "reply" else handler_of(actor, line.kind or "", line.type)
            told.values = {} if actor is None else actor_values(actor, self._mask)
            source = source_at(run.records[-1].place) or (None if handler is None else function_source(handler))
            self.story.steps.append(cite(self.story, told, source))
