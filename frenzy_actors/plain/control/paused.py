"""A paused run, as a chooser can see it from inside `choose`."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from types import FrameType

from ...core.choice import Step
from ...core.stacks import Site, site_of
from ..deadlock import awaited, wait_text
from ..records import MessageRecord
from ..state import Wait
from .scheduler import ThreadController
from .steps import ControlledThread, Op


@dataclass(frozen=True)
class Paused:
    """One actor or thread. Its objects are the live ones: read them before the run goes on, and call nothing."""

    name: str
    #: The pykka actor, or None for `main` and other threads.
    actor: object
    ended: bool
    #: The message that it is handling, and those that wait, oldest first.
    handling: MessageRecord | None
    mail: Sequence[MessageRecord]
    #: Its next step, whether or not that is on offer.
    step: Op | None
    #: What it is blocked on, as in "waits for ...", and who is expected to end that. Waiting for mail is neither.
    waits_for: str | None
    waits_on: str | None
    #: Where it is in the user's code. None between handlers.
    site: Site | None


def paused(steps: Sequence[Step]) -> list[Paused]:
    """Every thread that the run has had, oldest first, given the steps that it offers."""
    assert isinstance(steps[0], Op)
    frames = sys._current_frames()
    for ident, innermost in frames.items():  # one of the threads is in the chooser, whose frames are no part of it
        frame: FrameType | None = innermost
        while frame is not None and frame.f_code is not ThreadController.switch_thread.__code__:
            frame = frame.f_back
        frames[ident] = frame or innermost
    return [_look_at(each, frames) for each in steps[0].controlled.controller.threads]


def _look_at(controlled: ControlledThread, frames: dict[int, FrameType]) -> Paused:
    op = controlled.op
    blocked = op is not None and op.gate is not None and not op.gate.open and op.verb != "mail"
    wait = Wait(op.verb, op.what) if op is not None and blocked else None
    whom = wait and awaited(controlled, wait)
    return Paused(
        controlled.name,
        controlled.actor,
        controlled.ended,
        controlled.record,
        [] if controlled.actor is None else controlled.actor.actor_inbox.waiting(),
        op,
        wait and wait_text(controlled, wait),
        whom.name if whom else None,
        None if controlled.ended else site_of(frames.get(controlled.thread.ident or 0)),
    )
