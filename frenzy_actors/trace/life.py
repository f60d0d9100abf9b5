"""One actor's life, and the state that it was left in.

The lines alone show that an actor crashed, is stuck or had stopped. That a piece was eaten, or waits for a
restart, is for its game to say.
"""

from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches

from ..core.errors import BadInput, quoted
from ..core.record import OUTSIDE, Fate, Line
from .ending import ending_of
from .reader import Trace
from .selection import labels_in, named_in
from .steps import step_row, story_of
from .text import HEADING, event_text, log_rows, moment_of
from .why import MOST_ROWS, Announcements, FoldedRows

#: Before a label that would be taken for a number or a flag.
LABEL = "label="
MOST_NAMES = 8
LAST_MESSAGES = 4


def life_of(
    trace: Trace,
    wanted: str,
    announced: Announcements | None = None,
    fate_of: Callable[[str], Fate | None] | None = None,
) -> Iterator[str]:
    """`wanted` is a name or a label. Without the program's `announced`, events are told as they were recorded."""
    names: dict[str, None] = {}
    labels: dict[str, str] = {}
    for line in trace:
        names[line.sender] = names[line.to] = None
        if line.events:
            labels.update(labels_in(line))
            names.update((event["piece"], None) for event in line.events if type(event.get("piece")) is str)
    story = story_of(trace, 0)
    steps = [told for told in story.steps if wanted in (told.thread, story.name_of(told.thread))]
    bearers = [piece for piece, label in labels.items() if label == wanted.removeprefix(LABEL)]
    if wanted not in names and not bearers:
        if not steps:
            raise _no_such(trace, wanted, [*names, *dict.fromkeys(story.name_of(told.thread) for told in story.steps)])
        waits = [wait for wait in ending_of(trace).waits if wait.thread == steps[-1].thread]
        yield f"{wanted} is stuck: it {waits[0].text}." if waits else f"In its last step, {wanted} {steps[-1].text}."
        yield from ("", "Its last steps:", *(step_row(story, told) for told in steps[-MOST_ROWS:]))
        return
    actor = wanted if wanted in names else bearers[-1]
    life = _Life(actor, fate_of(actor) if fate_of else None, announced.routine if announced else ())
    for line, events in announced or ((line, [*map(event_text, line.events)]) for line in trace):
        life.see(line, events)
    title = f"{actor} ({labels[actor]})" if actor in labels else actor
    yield from (f"{'It' if index else title} {state}." for index, state in enumerate(life.states(trace)))
    if actor != wanted and (others := bearers[:-1]):
        more = f", and {len(others) - MOST_NAMES:,} more" if len(others) > MOST_NAMES else ""
        yield f"Earlier pieces had that label too: {', '.join(others[-MOST_NAMES:])}{more}."
    if rows := life.events.rows():
        yield from ("", "Its life:", *rows)
    if life.mail:
        yield from ("", f"It handled {life.handled:,} and sent {life.sent:,}. Its last messages:", HEADING)
        yield from (log_rows([line]) for line in life.mail)


def _no_such(trace: Trace, wanted: str, names: Sequence[str]) -> BadInput:
    lower = wanted.lower()
    near = get_close_matches(lower, names, 3) or [name for name in names if lower in name.lower()][:3]
    listed = ", ".join(map(quoted, near or names[:MOST_NAMES]))
    advice = f"Did you mean {listed}?" if near else f"Its actors include {listed}" if names else "It names none"
    return BadInput(f"{trace.path}: no actor has the name or the label {quoted(wanted)}. {advice}")


class _Life:
    def __init__(self, actor: str, fate: Fate | None, routine: tuple[type, ...]) -> None:
        self.events = FoldedRows("ordinary turns", kept=3)
        self.mail: list[Line] = []
        self.handled = 0
        self.sent = 0
        self._actor = actor
        self._fate = fate
        self._routine = routine
        #: The last that it took from its mailbox, and the first that it has missed since.
        self._last: Line | None = None
        self._missed: Line | None = None
        self._crash: Line | None = None
        self._in_hand = False
        #: Whether the run went on after it missed that. At a run's end all mail is dropped.
        self._had_stopped = False

    def see(self, line: Line, events: Sequence[object]) -> None:
        actor = self._actor
        if self._fate is not None:
            self._fate.see(line, events)
        for raw, event in zip(line.events, events, strict=True):
            if line.to == actor or named_in(raw, (actor,)):
                self.events.add(f"{line.n:>7} {line.t:>10.4f}  {event}", ordinary=isinstance(event, self._routine))
        if actor in (line.sender, line.to):
            self.mail = [*self.mail[1 - LAST_MESSAGES :], line]
            self.sent += line.sender == actor and line.kind != "finish"
        if line.to != actor:
            self._had_stopped |= self._missed is not None and not line.dropped
        elif line.dropped and not line.never_returned:
            self._missed = self._missed or (None if line.fault else line)
        elif line.kind == "finish":  # of a plain handler that was still running when its own line was written
            self._in_hand = False
            self._crash = self._last if line.crashed is not None else None
            if self._crash is not None:
                self._crash.crashed = line.crashed
        elif line.kind != "reply":
            self.handled += not line.unfinished
            self._last = line
            self._crash = line if line.crashed is not None else None
            self._in_hand = line.unfinished
            self._missed = None
            self._had_stopped = False

    def states(self, trace: Trace) -> list[str]:
        """What to say of it, each after its name."""
        ending = ending_of(trace)
        last = self._last
        states = [f"is stuck: it {wait.text}" for wait in ending.waits if wait.thread == self._actor]
        failure = (trace.end or {}).get("failure")
        if self._crash is not None:
            states.append(f"crashed on {_mail(self._crash)} {moment_of(self._crash)}: {self._crash.crashed}")
        elif last is not None and last.never_returned:
            states.append(f"is stuck in its handler of {_mail(last)}, since {last.t:.3f} s (delivery {last.n})")
        elif last is not None and self._in_hand:
            states.append(f"was still handling {_mail(last)} when the record ended (delivery {last.n})")
        if failure and self._crash is None and (ending.culprit == self._actor or (last and last.never_returned)):
            states.append(f"made the run fail: {failure}")
        return states or (self._fate.tell() if self._fate else [self._by_its_mail()])

    def _by_its_mail(self) -> str:
        last = self._last
        missed = self._missed
        if self._actor in OUTSIDE:
            return "stands for the outside world, so the trace has only its mail"
        if missed is not None and self._had_stopped:
            return f"had stopped: {_mail(missed)} was dropped {moment_of(missed)}"
        if missed is not None:
            return f"never got {_mail(missed)} (delivery {missed.n}): it had stopped, or the run ended first"
        if last is None:
            return "was never sent anything"
        return f"was sent nothing more after {_mail(last)}, which it handled {moment_of(last)}"


def _mail(line: Line) -> str:
    return f"{line.type} from {line.sender}"
