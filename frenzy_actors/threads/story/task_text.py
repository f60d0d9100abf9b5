"""The words for an event loop's steps. A row is one task going on from an `await`, and asyncio's own work has none."""

from dataclasses import dataclass, field

from ...core.failure import Waiting
from ...core.stacks import Mark, site_at
from ..loop_steps import LoopOp, Timer
from ..model import SLEEP, TaskState
from ..verbs import Verb

MOST_TOLD = 3
#: The steps that come in the middle of a callback, and what that is about to do.
INSIDE = {Verb.TIMER: "set a timer", Verb.CLOCK: "read the clock"}


@dataclass
class LoopSight:
    """One of a loop's steps, as it was about to be taken."""

    #: The task and the timer that it is about, and where that task stood or that timer was set.
    task: TaskState | None
    timer: Timer | None = None
    place: Mark | None = None
    #: How a task went on, and the wait that it came to next.
    has_started: bool = True
    is_cancelled: bool = False
    has_slept: bool = False
    next_wait: Waiting | None = None
    #: For a hold-up: the timers that came due in it, and the threads that were ready.
    came_due: list[Timer] = field(default_factory=list)
    rivals: list[str] = field(default_factory=list)


class LoopSights:
    def __init__(self) -> None:
        self._sights: dict[LoopOp, LoopSight] = {}
        self._asleep: set[TaskState] = set()
        #: By thread: the sight of the running task, and those of hold-ups, to be told of the next task to go on.
        self._running: dict[str, LoopSight] = {}
        self._held: dict[str, list[LoopSight]] = {}

    def see(self, op: LoopOp) -> LoopSight:
        timer = op.timers.get(op.fault or "") or op.timer
        task = op.victims.get(op.fault or "") or op.task or (None if timer is None else timer.task)
        sight = self._sights[op] = LoopSight(task, timer, None if timer is None else timer.place)
        if op.verb in INSIDE:
            sight.place = op.place
        else:
            self.see_next_wait(op.actor)
            if task is not None and timer is None:
                sight.place = task.place()
                sight.has_started = task.has_started
        if op.verb is Verb.RESUME and task is not None and not task.is_chore:
            sight.is_cancelled = task.is_cancelled()
            sight.has_slept = task in self._asleep
            self._asleep.discard(task)
            self._running[op.actor] = sight
            for each in self._held.pop(op.actor, ()):
                each.task = task
                each.place = sight.place
                each.has_started = sight.has_started
        if op.at is not None:
            sight.came_due = [timer for due, timer in sorted(op.pending(), key=lambda each: each[0]) if due <= op.at]
            others = (each for each in op.owner.controller.threads if each is not op.owner)
            sight.rivals = [each.title for each in others if each.op is not None and not each.op.is_blocked]
            if op.verb not in INSIDE and not sight.rivals:
                self._held.setdefault(op.actor, []).append(sight)
        return sight

    def see_next_wait(self, thread: str) -> None:
        """The thread is between two callbacks."""
        if (sight := self._running.pop(thread, None)) is not None and sight.task is not None:
            sight.next_wait = sight.task.waiting()
            if sight.next_wait.waits_for == SLEEP:
                self._asleep.add(sight.task)

    def text(self, op: LoopOp) -> str | None:
        """What it did, if that is worth a row."""
        sight = self._sights.get(op) or LoopSight(op.task, op.timer)
        if op.held:
            deed = INSIDE.get(op.verb) or ("go on" if sight.has_started else "start")
            is_loops = sight.task is None and op.verb not in INSIDE
            when = "between two turns of its loop" if is_loops else f"before it can {deed}"
            return f"is held up for {_length(op.held)} {when}"
        if op.fault is not None and op.verb is Verb.CANCEL:
            return "is cancelled by the search" + ("" if sight.has_started else ", before it has started")
        if op.fault is not None:
            return "finds its I/O done early" if op.verb is Verb.END_IO else "finds that its I/O takes longer"
        if op.verb is Verb.RESUME and op.task is not None and not op.task.is_chore:
            if sight.is_cancelled:
                return "gets CancelledError"
            return "starts" if not sight.has_started else "wakes" if sight.has_slept else "goes on"
        if op.timer is not None and op.timer.kind != "sleep":
            return "reaches its timeout" if op.timer.kind == "timeout" else f"has its timer call {op.what}"
        return f"has the loop call {op.what}" if op.is_programs else None

    def sequel(self, op: LoopOp) -> str:
        """How a task's going on ended, as the end of a sentence."""
        sight = self._sights.get(op) or LoopSight(op.task)
        if op.ending is not None:
            return f", and {op.ending}"
        if (wait := sight.next_wait) is None:
            return ""
        deed = {None: "yields", SLEEP: "sleeps"}.get(wait.waits_for, f"waits for {wait.waits_for}")
        if wait.site is None:
            return f", and {deed}"
        is_same_file = sight.place is not None and sight.place[0].co_filename == wait.site.file
        return f", and at {f'line {wait.site.line}' if is_same_file else wait.site} {deed}"

    def mishap(self, op: LoopOp) -> tuple[str, str] | None:
        """A word or two for what the search made befall it, and a sentence."""
        sight = self._sights.get(op) or LoopSight(op.task, op.timer)
        if op.held:
            return "held up", _hold_up(op, sight)
        if op.fault is None:
            return None
        if op.verb is Verb.CANCEL:
            where = _at(sight.place) if sight.has_started else " before it had started"
            return "cancelled", f"The search cancelled {sight.task.title if sight.task else 'a task'}{where}."
        word = "early" if op.verb is Verb.END_IO else "late"
        return word, f"The I/O that {sight.timer or 'a sleep'} stands for ended {word}, as a real sleep would not."


def _hold_up(op: LoopOp, sight: LoopSight) -> str:
    text = f"The loop was held up for {_length(op.held)}"
    if op.verb in INSIDE:
        text += f" before {op.task.title if op.task else 'a callback'} could {INSIDE[op.verb]}{_at(op.place)}"
    elif sight.rivals:
        text += f" while {', '.join(sight.rivals[:MOST_TOLD])} had work to do"
    elif sight.task is not None:
        text += f" before {sight.task.title} could {'go on' if sight.has_started else 'start'}{_at(sight.place)}"
    if not sight.came_due:
        return f"{text}." if op.verb is Verb.CLOCK else f"{text}, which put off the timers that were set after that."
    more = len(sight.came_due) - MOST_TOLD
    timers = [*map(str, sight.came_due[:MOST_TOLD]), *([f"{more} more"] if more > 0 else [])]
    return f"{text}, so {' and '.join(timers)} came due first."


def _at(place: Mark | None) -> str:
    return "" if place is None else f" at {site_at(place)}"


def _length(seconds: float) -> str:
    if seconds < 1e-5:
        return "a moment"
    return f"{seconds * 1000:.4g} ms" if seconds < 1 else f"{seconds:,.3f}".rstrip("0").rstrip(".") + " s"
