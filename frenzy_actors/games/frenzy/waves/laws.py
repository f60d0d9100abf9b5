"""The laws that Waves adds to Frenzy's seven. They follow the events, and share no code with the board."""

from collections.abc import Mapping
from typing import Any

from ....actors.messages import Event
from ...kit.board import Cell, Restarted
from ..events import Ate, Moved, Removed
from ..laws import FrenzyLaws
from .events import Blocked, Dropped, Faded, Scored, Thawed, Took, WaveBegan, WaveCleared

SCORE, WAVES_IN_ORDER, TAKEN_ONCE, POWERS_HOLD = range(8, 12)


class WavesLaws(FrenzyLaws):
    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._begin()

    def _begin(self) -> None:
        self._wave = 0
        self._cleared = 0
        self._score = 0
        self._combo = 0
        #: The enemies that have left by the player's doing, or been removed, and have not been scored.
        self._unscored: set[str] = set()
        self._pickup: tuple[str, Cell] | None = None
        #: The delivery that began each, while it holds.
        self._frozen: int | None = None
        self._shielded: int | None = None

    def see(self, event: Event) -> None:
        super().see(event)
        match event:
            case Moved() if self._frozen is not None and event.piece != "player":
                self.broken(POWERS_HOLD, f"{event.piece} moved while the enemies were frozen", self._frozen)
            case Ate(eater="player"):
                self._unscored.add(event.victim)
            case Ate(victim="player") if self._shielded is not None:
                self.broken(POWERS_HOLD, f"{event.eater} ate the player through the shield", self._shielded)
            case Removed():
                self._unscored.add(event.piece)
            case Scored():
                self._scored(event)
            case WaveBegan():
                if event.number != self._wave + 1:
                    self.broken(WAVES_IN_ORDER, f"wave {event.number} followed wave {self._wave}")
                self._wave = event.number
            case WaveCleared():
                if not self._cleared < event.number == self._wave or set(self._pieces) - {"player"}:
                    self.broken(WAVES_IN_ORDER, f"wave {event.number} was cleared out of turn, or with enemies left")
                self._cleared = event.number
                self._score += event.bonus
            case Dropped():
                self._pickup = (event.kind, event.cell)
            case Faded():
                self._pickup = None
            case Took():
                self._took(event.kind)
            case Thawed():
                self._frozen = None
            case Blocked():
                if self._shielded is None:
                    self.broken(POWERS_HOLD, f"{event.piece} was blocked with no shield")
                self._shielded = None
            case Restarted():
                self._begin()

    def finish(self, summary: Mapping[str, Any]) -> None:
        super().finish(summary)
        if summary["score"] != self._score:
            self.broken(SCORE, f"the score is {summary['score']}, and the points add up to {self._score}")

    def _scored(self, event: Scored) -> None:
        if event.piece not in self._unscored:
            self.broken(SCORE, f"{event.piece} scored twice, or without being beaten")
        if not 1 <= event.combo <= self._combo + 1 or event.points != 10 * event.combo:
            self.broken(SCORE, f"a combo of {self._combo} became {event.combo}, for {event.points} points")
        self._unscored.discard(event.piece)
        self._combo = event.combo
        self._score += event.points

    def _took(self, kind: str) -> None:
        player = self._pieces.get("player")
        if player is None or self._pickup != (kind, player.cell):
            self.broken(TAKEN_ONCE, f"the player took a {kind} that was not on its cell")
        self._pickup = None
        if kind == "freeze":
            self._frozen = self.delivery
        elif kind == "shield":
            self._shielded = self.delivery
