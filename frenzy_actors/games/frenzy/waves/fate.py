"""In Waves an enemy may also stand still because of a pickup."""

from collections.abc import Sequence

from ....core.record import Line
from ....trace.text import moment_of
from ..fate import FrenzyFate
from .events import Thawed, Took


class WavesFate(FrenzyFate):
    _frozen: Line | None = None

    def see(self, line: Line, events: Sequence[object]) -> None:
        super().see(line, events)
        for event in events:
            if event == Took("freeze") and self.actor.startswith("enemy-"):
                self._frozen = line
            elif isinstance(event, (Thawed, *self.beginnings)):
                self._frozen = None

    def tell(self) -> list[str]:
        if self.gone or self.waiting or self._frozen is None:
            return super().tell()
        return [f"is frozen, since the player took a freeze {moment_of(self._frozen)}"]
