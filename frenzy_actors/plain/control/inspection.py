"""A controlled run of a plain program, while it stands still."""

from collections.abc import Collection
from types import FrameType

from ...core.inspection import MOST_MAIL, RUN_IS_OVER, Envelope, Inspection
from ...core.stacks import Mark, frames_of, mark_of, site_at, top_frame
from ...trace.text import brief_text
from ..deadlock import awaited, wait_text
from ..operations import Verb, Wait
from ..records import MessageRecord
from .scheduler import ThreadController
from .steps import Op
from .thread import ControlledThread

_SCHEDULER = ThreadController.step.__code__.co_filename


def inspect(run: ThreadController, offered: Collection[Op]) -> list[Inspection]:
    """Every thread that the run has had, oldest first. A send is shown as mail on its way to its receiver."""
    over = RUN_IS_OVER if run.failure else None
    sends = [op for each in run.threads if (op := each.op) and op.verb is Verb.SEND and (over or op in offered)]
    found = []
    for each in run.threads:
        name, op, line = each.name, each.op, line_of(each)
        held = over or f"It is in the mailbox, and {name} takes one message at a time"
        mail = [_envelope(record, f"{name}/{index}", held) for index, record in enumerate(each.mail()[:MOST_MAIL])]
        mail += [_envelope(send.message, send.name, over) for send in sends if send.message.to == name]
        if op is not None and op in offered and op.verb is not Verb.SEND:
            mail.append(Envelope(op.name, name, name, step_text(op), "timer" if op.due > run.now() else "step"))
        wait = Wait(op.verb, op.what) if op is not None and op.is_blocked and op.verb is not Verb.MAIL else None
        whom = awaited(each, wait) if wait else None
        ended = each.ended or (each.actor is None and line is None and op not in offered)
        waits_for = wait_text(each, wait) if wait else None
        found.append(Inspection(name, each.actor, mail, ended, waits_for, whom.name if whom else None, line))
    return found


def step_text(op: Op) -> str:
    """A step that has yet to be taken, in the user's own words where it has any."""
    site = site_at(line_of(op.owner)) if op.verb in (Verb.LOCK, Verb.SLEEP) else None
    return "is_alive()" if op.verb is Verb.ALIVE else site.source.rstrip(":") if site and site.source else op.noun()


def line_of(member: ControlledThread) -> Mark | None:
    """One of the threads is in the chooser or an observer, whose frames are no part of it."""
    top: FrameType | None = None if member.ended else top_frame(member.thread)
    ours = [frame for frame in frames_of(top) if frame.f_code.co_filename == _SCHEDULER]
    return mark_of(ours[0] if ours else top)


def _envelope(record: MessageRecord, name: str, held: str | None) -> Envelope:
    return Envelope(name, record.sender, record.to, brief_text(record.as_line(0)), sent=record.offered_at, held=held)
