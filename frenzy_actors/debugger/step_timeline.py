"""A recorded run of threads that sent no message. Its rows are the steps of its story.

With the program, each picture plays the run again up to its step. Without it, the story alone says what there is.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from ..actors.searchable import Searchable
from ..core.choice import Choice
from ..core.choosers import choices_of
from ..core.errors import BadInput
from ..core.inspection import Envelope
from ..core.outcome import ReplayDiffers
from ..core.record import Line
from ..core.source import Source
from ..core.story import Story, StoryStep
from ..threads import RecordedRun, ThreadEngine, ThreadProgram
from ..threads.verbs import Verb
from ..trace.ending import ending_of
from ..trace.format import PLAIN
from ..trace.reader import Trace
from ..trace.selection import Selection
from ..trace.steps import story_of
from .driver import Driver
from .narrating import narrate
from .picture import MOST_ACTORS, Broken, Field, Figure, Picture, Row
from .thread_driver import USUAL_VERBS, ThreadDriver
from .timeline import RECORDED, Timeline


def open_timeline(program: Searchable | ThreadProgram | None, trace: Trace, until: int | None = None) -> Timeline:
    has_only_steps = trace.header.mode == PLAIN and trace.header.options.get("schedule") and not any(trace)
    return (StepTimeline if has_only_steps else Timeline)(program, trace, until)


class StepTimeline(Timeline):
    unit = "Step"

    def __init__(self, program: Searchable | ThreadProgram | None, trace: Trace, until: int | None = None) -> None:
        super().__init__(program, trace, until)
        self._story = Story()
        self._ends = list[StoryStep]()
        #: The run's choices, if the program still makes that run.
        self._choices: Sequence[Choice] = ()
        self._played = lru_cache(maxsize=64)(self._play)

    def load(self, seconds: float) -> None:
        if self.loaded:
            return
        self.loaded = True
        try:
            self._story = story_of(self.trace, sum(1 for _ in self.trace))
            ending = ending_of(self.trace)
            self._rerun_program()
        except BadInput as trouble:
            self.trouble = trouble
            return
        story = self._story
        steps = story.steps[: self._until]
        for number, told in enumerate(steps, 1):
            name = story.name_of(told.thread)
            self.lines.append(Line(number, told.t, told.t, 0.0, name, name, told.text, None))
            self.times.append(told.t)
        raced = {each.step for each in story.raced}
        self.notable = [number for number, told in enumerate(steps, 1) if told.step in raced or told.raised]
        self.eventful = list(self.notable)
        if ending.failures and len(steps) == len(story.steps):
            self._ends = list(story.ends or ending.waits)
            self._mark(Broken("crash", ending.failures[0], (*self.notable, len(steps))))

    def _rerun_program(self) -> None:
        if isinstance(self.program, ThreadProgram):
            try:
                self._engine().replay(self.trace)
            except ReplayDiffers as differs:
                self.trouble = differs
                return
            self._story = narrate(self.program, self.trace, Selection())
            recorded = RecordedRun(self.trace)
            self._choices = choices_of(self._engine().play(recorded.case, recorded.by_schedule()).steps)

    def picture(self, number: int, numbers: Sequence[int]) -> Picture:
        steps = self._story.steps
        before = {each.name: {field[:2] for field in each.fields} for each in self._figures(max(1, number - 1))}
        figures = [
            replace(
                each,
                fields=[field._replace(changed=field[:2] not in before.get(each.name, ())) for field in each.fields],
                mail=[replace(envelope, held=RECORDED) for envelope in each.mail],
            )
            for each in self._figures(number)
        ]
        broken = self.broken.get(number)
        source = self._source(self._ends[0] if broken and self._ends else steps[number - 1])
        rows = self._rows_around(number, numbers)
        return Picture(figures, rows, number, self.lines[number - 1].to, source, broken, now=steps[number - 1].t)

    def take_over(self, number: int) -> Driver:
        if not self._choices:
            raise BadInput("The program no longer makes this run")
        return ThreadDriver(self._engine(), RecordedRun(self.trace).case, USUAL_VERBS, self._opening(number))

    def _row(self, number: int) -> Row:
        line = self.lines[number - 1]
        return Row(number, line.to, line.to, line.type, sent=number)

    def _engine(self) -> ThreadEngine:
        assert isinstance(self.program, ThreadProgram)
        return ThreadEngine(self.program, RecordedRun(self.trace).bounds)

    def _opening(self, number: int) -> Sequence[Choice]:
        """The steps up to the next that is told."""
        following = self._story.steps[number : number + 1]
        return self._choices[: following[0].step - 1] if following else self._choices

    def _play(self, number: int) -> Sequence[Figure]:
        driver = ThreadDriver(self._engine(), RecordedRun(self.trace).case, set(Verb), self._opening(number))
        return driver.picture([]).actors

    def _figures(self, number: int) -> Sequence[Figure]:
        if self._choices:
            with suppress(BadInput):
                return self._played(number)
        threads = dict.fromkeys(each.thread for each in (*self._story.steps, *self._ends))
        return [self._recorded_figure(thread, number) for thread in list(threads)[:MOST_ACTORS]]

    def _recorded_figure(self, thread: str, number: int) -> Figure:
        """A thread just after a step, as far as the story tells."""
        story = self._story
        name = story.name_of(thread)
        latest = next((each for each in reversed(story.steps[:number]) if each.thread == thread), None)
        following = next((each for each in story.steps[number:] if each.thread == thread), None)
        ends = self._ends if number == len(story.steps) else []
        end = next((each for each in reversed(ends) if each.thread == thread), None)
        return Figure(
            name,
            [Field(*each, changed=False) for each in latest.values.items()] if latest else [],
            [Envelope(f"{thread}/{following.step}", name, name, following.text, "step")] if following else [],
            waits_for=end.waits_for if end else None,
            waits_on=story.name_of(end.on) if end and end.on else None,
            source=self._source(end or following or latest),
        )

    def _source(self, told: StoryStep | None) -> Source | None:
        excerpt = None if told is None else self._story.source_of(told)
        if told is None or excerpt is None:
            return None
        return Source(excerpt.title, excerpt.file, excerpt.first, excerpt.lines, told.marked)
