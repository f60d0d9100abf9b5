"""The view: the one actor whose loop runs on the main thread, since macOS allows SDL nowhere else.

It is told its mail like any other. Each frame, `pump` runs pykka's loop until the inbox is empty.

Python hands the GIL to a waiting thread only if no other has had it for 5 ms, so a stream of short
handlers can keep the main thread out for frames on end. The view therefore says when its next frame
begins, and from then on no timer is released until it names the next.
"""

import math

from ... import pykka_hooks
from ...actor import AnyActor

#: A view that stalls holds the timers up for no longer than this.
LONGEST_HOLD = 0.02


class Guest:
    def __init__(self) -> None:
        self.actor: AnyActor | None = None
        self.next_frame = math.inf

    def pump(self) -> None:
        assert self.actor is not None
        pykka_hooks.run_until_empty(self.actor)

    def holds_timers_until(self, now: float) -> float | None:
        """When timers may go out again at the latest, or None if they may now."""
        end = self.next_frame + LONGEST_HOLD
        return end if self.next_frame <= now < end else None
