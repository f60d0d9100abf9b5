"""Whether a run in a window keeps up with the clock."""

from statistics import median

from ...actors.schedulers.live import RealTime

SAMPLE_SECONDS = 0.5
#: A run is behind once it has been this late, or has lost this much time, in two samples running.
LATE_SECONDS = 0.1


class PaceWatch:
    def __init__(self, scheduler: RealTime) -> None:
        #: What to tell the player, while the run is behind.
        self.warning: str | None = None
        self._scheduler = scheduler
        self._sampled = 0.0
        self._lost = 0.0
        self._was_behind = False

    def lose(self, seconds: float) -> None:
        """A game that plays in rounds is never late. It slows down, and says here by how much."""
        self._lost += seconds

    def sample(self, now: float) -> None:
        if (seconds := now - self._sampled) < SAMPLE_SECONDS:
            return
        recent = self._scheduler.inspect(0)[1]
        late = median([each.t - each.due for each in recent if each.due is not None and each.t > self._sampled] or [0])
        behind = max(late, self._lost) >= LATE_SECONDS
        if not (behind and self._was_behind):
            self.warning = None
        elif late >= self._lost:
            self.warning = f"This computer is behind the pace: moves are {late:.1f} s late"
        else:
            self.warning = (
                f"This computer is behind the pace: about {max(0, 1 - self._lost / seconds):.0%} of full speed"
            )
        self._sampled = now
        self._lost = 0.0
        self._was_behind = behind
