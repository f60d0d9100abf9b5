"""Tells a run in threads, messages, and the user's own names and lines.

What a step means to the user shows only while its thread stands before it: `slots.acquire()` is to us a lock, a
release, a wait and a lock again. So the narrator looks at each thread's stack then, and words it all at the end.
"""

from collections.abc import Collection, Container, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ...core.choice import Step
from ...core.errors import recordable
from ...core.failure import RunFailure
from ...core.inspection import Paused
from ...core.narrator import Narrator, cite, cite_site
from ...core.record import Line
from ...core.source import Source, function_source, source_at
from ...core.stacks import Mark, site_at
from ...core.story import MOST_STEPS, Story, StoryStep
from ...core.text.masking import Mask
from ...instrument.races.access import Access
from ..calls import call_of
from ..loop_steps import LoopOp
from ..model import TaskState
from ..records import MessageRecord
from ..steps import Controller, Op
from ..verbs import Verb
from .step_text import Use, noun_of, text_of, use_of
from .task_text import INSIDE, LoopSight, LoopSights
from .values import actor_values, handler_of, values_in


@dataclass
class _Sight:
    """A step, as it was about to be taken."""

    number: int
    t: float = 0.0
    use: Use | None = None
    place: Mark | None = None
    values: dict[str, str] = field(default_factory=dict)
    #: A crash that the bounds allowed, and that came of it.
    crash: RunFailure | None = None
    #: The task that it is told of, the one that was running, and whether it is asyncio's own work.
    task: TaskState | None = None
    running: TaskState | None = None
    is_chore: bool = False
    of_loop: LoopSight | None = None


class ThreadNarrator(Narrator):
    def __init__(self, wanted: Container[int], mask: Mask) -> None:
        self.mask = mask
        self._wanted = wanted
        self._sights: dict[Op, _Sight] = {}
        self._latest: dict[str, Op] = {}
        self._titles: dict[str, str] = {}
        self._crashes = 0
        self._loops = LoopSights()

    @classmethod
    def afterward(cls, steps: Sequence[Op], mask: Mask) -> "ThreadNarrator":
        """For a run that cannot be played again. It knows less."""
        narrator = cls(range(len(steps) - MOST_STEPS, len(steps) + 1), mask)
        narrator._sights = {op: _Sight(number, op.since, task=op.task) for number, op in enumerate(steps, 1)}
        narrator._titles = {op.task.name: op.task.title for op in steps if op.task is not None}
        return narrator

    def before_step(self, run: Paused, step: Step | Line) -> None:
        assert isinstance(step, Op)
        self._note_crash(step.owner.controller)
        owner = step.owner
        before = self._latest.get(step.actor)
        sight = self._sights[step] = _Sight(len(self._sights) + 1, max(owner.controller.now(), step.due))
        self._latest[step.actor] = step
        sight.task = sight.running = None if owner.loop is None else owner.loop.task
        if isinstance(step, LoopOp):
            seen = sight.of_loop = self._loops.see(step)
            sight.task = seen.task
            sight.place = seen.place
        if sight.task is not None:
            self._latest[sight.task.name] = step
            self._titles[sight.task.name] = sight.task.title
        if sight.number not in self._wanted or not self.looks_at_frames:
            return
        if isinstance(step, LoopOp) and step.verb not in INSIDE:
            frame = None if sight.task is None else sight.task.frame()
            sight.values = {} if frame is None else values_in(frame, self.mask)
        elif (call := call_of(owner.thread)) is not None:
            sight.use = use_of(step, call, before)
            is_own = step.verb is Verb.HAND_OVER or step.is_racy or (sight.use is not None and sight.task is not None)
            sight.is_chore = call.is_in_asyncio and not is_own
            sight.values = values_in(call.frame, self.mask)
            sight.place = sight.place or call.place
        elif owner.actor is not None:
            sight.values = actor_values(owner.actor, self.mask)

    def finished(self, run: Paused) -> None:
        assert isinstance(run, Controller)
        self._note_crash(run)
        for each in run.threads:
            if each.is_polling:
                self._loops.see_next_wait(each.name)

    def _note_crash(self, run: Controller) -> None:
        for crash in run.crashes[self._crashes :]:
            if not isinstance(op := self._latest.get(crash.actor or ""), LoopOp | None):  # a task's row says it already
                self._sights[op].crash = crash
        self._crashes = len(run.crashes)

    def story(self, raced: Collection[Step] = ()) -> Story:
        story = Story(names={name: title for name, title in self._titles.items() if name != title})
        delivered = skipped = 0
        for op, sight in self._sights.items():
            if op.held and sight.of_loop is not None:
                sight.task = sight.of_loop.task
                sight.place = sight.of_loop.place
            sight.place = sight.place or op.place
            if isinstance(op.what, Access):
                op.what.keep_text_if_among([each.what for each in raced if isinstance(each, Op)])
        overtaken = _overtaken_checks(list(self._sights))
        telling = {*raced, *overtaken}
        #: For each step, the latest of its thread that is told.
        nearest, latest = dict[Step, int](), dict[str, int]()
        for op, sight in self._sights.items():
            raised = sight.crash is not None or (op.record is not None and op.record.raised)
            if isinstance(op, LoopOp) and (mishap := self._loops.mishap(op)) is not None:
                story.mishaps.append(recordable(mishap[1]))
            if sight.number not in self._wanted and not raised:
                story.left_out += 1
                skipped += 1
                latest.pop(op.actor, None)
            elif op in telling or raised or self._text(op, sight):
                told = self.tell(op, story)
                told.text = f"sees that {op.what} is alive" if op in overtaken else told.text
                told.n = delivered = max(delivered, told.n)
                causes = (each for each in (op.enabler, *op.after) if each is not None and each.actor != op.actor)
                told.after = 0 if told.delivers else nearest.get(next(causes, op), 0)
                told.skipped, skipped = skipped, 0
                story.steps.append(told)
                latest[op.actor] = sight.number
            if op.owner.title != op.actor:
                story.names[op.actor] = op.owner.title
            nearest[op] = latest.get(op.actor, 0)
        self._add_sequels(story)
        return story

    def _add_sequels(self, story: Story) -> None:
        """How a task's going on ended is told with the last that it did."""
        ops = list(self._sights)
        rows: dict[str, list[StoryStep]] = {}
        turns = []
        for told in story.steps:
            if isinstance(op := ops[told.step - 1], LoopOp) and op.verb is Verb.RESUME:
                rows[told.thread] = [told]
                turns.append((op, rows[told.thread]))
            elif told.thread in rows and (task := self._sights[op].running) is not None and task.name == told.thread:
                rows[told.thread].append(told)
        for op, own in turns:
            own[-1].text = recordable(own[-1].text + self._loops.sequel(op), 400)
            own[-1].raised |= op.has_raised

    def _text(self, op: Op, sight: _Sight, *, vital: bool = False) -> str | None:
        if isinstance(op, LoopOp):
            return self._loops.text(op)
        is_chore = sight.is_chore or (sight.task is not None and sight.task.is_chore)
        return None if is_chore and not vital else text_of(op, sight.use, sight.place is not None, vital=vital)

    def tell(self, step: Step, story: Story) -> StoryStep:
        assert isinstance(step, Op)
        sight = self._sights[step]
        record = step.record
        text = self._text(step, sight, vital=True) or f"makes its {noun_of(step, sight.use)}"
        who = step.actor if sight.task is None or step.verb is Verb.SEND else sight.task.name
        told = StoryStep(thread=who, text=recordable(text, 400), step=sight.number, t=sight.t, values=sight.values)
        if isinstance(step, LoopOp):
            told.mishap = next(iter(self._loops.mishap(step) or ()), None)
        if record is not None and record in self._numbers:
            told.n = self._numbers[record]
            told.delivers = True
            told.raised = record.raised
        if step.verb is Verb.SEND:
            told.sends = self._numbers.get(step.message) or self._numbers.get(_sending(step.message), 0)
        if (crash := sight.crash) is not None:
            told.text = f"{told.text}, and then crashes: {recordable(crash.reason, 400)}"
            told.raised = True
            return cite_site(story, told, next(reversed(crash.sites), None))
        place = record.place if record is not None and record.raised else sight.place
        told.site = None if place is None else recordable(str(site_at(place)))
        return cite(story, told, source_at(place) or _handler(step))

    @cached_property
    def _numbers(self) -> dict[Hashable, int]:
        """Each message's number in the trace. Mail that was never read is there as a copy."""
        records = enumerate(next(iter(self._sights)).owner.controller.records, 1)
        return {key: n for n, record in records for key in (record, _sending(record) if record.dropped else record)}

    def phrase(self, step: Step) -> str:
        assert isinstance(step, Op)
        sight = self._sights.get(step)
        who = step.owner if sight is None or sight.task is None else sight.task
        return f"{who.title}'s {noun_of(step, sight.use if sight else None)}"


def _sending(record: MessageRecord) -> Hashable:
    return record.sender, record.to, record.text, record.offered_at


def _handler(op: Op) -> Source | None:
    """The source for a step at which the thread is in none of the user's functions."""
    record = op.record
    actor = op.owner.actor
    if actor is not None and (record is not None or op.verb is Verb.BEGIN):
        code = handler_of(actor, record.kind, record.type) if record else handler_of(actor, "start", "")
        return None if code is None else function_source(code)
    return None


def _overtaken_checks(steps: Sequence[Op]) -> set[Op]:
    """pykka checks that an actor is alive and then sends. That check matters only if the actor stops in between."""
    checks: dict[str, Op] = {}
    overtaken: set[Op] = set()
    for op in steps:
        checks.pop(op.actor, None)
        if op.verb is Verb.MAY_SEND:
            checks[op.actor] = op
        elif op.verb is Verb.STOP:
            overtaken.update(check for check in checks.values() if check.what == op.actor)
    return overtaken
