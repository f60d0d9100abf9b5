"""The keys that are down, and the repeating of those that steer.

The system repeats only the key that was pressed last, and stops when that one comes up. Here the
directions form a stack instead: hold Left and tap Up, and Left goes on.
"""

from collections.abc import Container, Hashable

REPEAT_AFTER_SECONDS = 0.19
REPEAT_EVERY_SECONDS = 0.095
#: A turn that is pressed this long before it can be taken is kept.
EARLY_SECONDS = 0.3


class HeldKeys:
    def __init__(self) -> None:
        #: Each key that is down, the latest last, with its name if it is a direction.
        self._down: dict[Hashable, str | None] = {}
        self._repeat_at = 0.0
        self._early: tuple[str, float] | None = None

    def press(self, key: Hashable, direction: str | None, now: float) -> bool:
        """Returns whether the key was down already, so that this is the system's repeat."""
        if key in self._down:
            return True
        self._down[key] = direction
        self._early = None
        if direction is not None:
            self._repeat_at = now + REPEAT_AFTER_SECONDS
        return False

    def release(self, key: Hashable, now: float) -> None:
        leading = self._leading()
        if self._down.pop(key, None) is not None and leading != self._leading():
            self._repeat_at = now + REPEAT_EVERY_SECONDS / 2

    @property
    def latest(self) -> Hashable:
        """The key that went down last, of those that are down."""
        return next(reversed(self._down), None)

    def is_down(self, key: Hashable) -> bool:
        return key in self._down

    def release_all(self) -> None:
        self._down.clear()

    def keep(self, direction: str, now: float) -> None:
        """Note a turn that came while nothing could be steered."""
        self._early = (direction, now)

    def take_early(self, now: float) -> str | None:
        early = self._early
        self._early = None
        return early[0] if early is not None and now - early[1] <= EARLY_SECONDS else None

    def due(self, wanted: Container[str], now: float) -> str | None:
        """The direction to repeat in this frame, if any."""
        direction = self._leading()
        if direction is None or direction not in wanted or now < self._repeat_at:
            return None
        # In step with the last repeat, unless that was long ago: a slow frame is not made up for.
        self._repeat_at = max(self._repeat_at + REPEAT_EVERY_SECONDS, now + REPEAT_EVERY_SECONDS / 2)
        return direction

    def _leading(self) -> str | None:
        return next((direction for direction in reversed(self._down.values()) if direction), None)
