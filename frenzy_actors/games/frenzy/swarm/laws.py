"""The laws that Swarm adds to Frenzy's seven. They follow the events, and share no code with the board."""

from collections.abc import Mapping
from typing import Any

from ....actors.messages import Event
from ...kit.board import Restarted
from ..events import Ate, Moved, Over, Removed, Spawned
from ..laws import FrenzyLaws
from .events import Bit, Caught, Grew, StageBegan, Won

WORTH, SCORE, LIVES, STAGES = range(12, 16)


class SwarmLaws(FrenzyLaws):
    def __init__(self, size: int, enemies: int) -> None:
        super().__init__(size)
        self._most = enemies
        #: Of each living enemy.
        self._worths: dict[str, int] = {}
        self._begin()

    def _begin(self) -> None:
        self._stage = 0
        self._score = 0
        self._combo = 0
        self._lives = 3
        #: The worth of each enemy that the player has eaten, until it is scored.
        self._unscored: dict[str, int] = {}

    def see(self, event: Event) -> None:
        super().see(event)
        if type(event) is Moved:  # nearly every event
            return
        match event:
            case Spawned() if event.piece != "player":
                self._worths[event.piece] = 1
                if self._stage == 4 or len(self._worths) > self._most:
                    self.broken(STAGES, f"{event.piece} appeared in the last stage, or in a full swarm")
            case Ate(victim="player"):
                if self._lives != 1:
                    self.broken(LIVES, f"{event.eater} ate a player who had {self._lives} lives")
                self._lives = 0
            case Ate(eater="player"):
                self._unscored[event.victim] = self._worths.pop(event.victim, 0)
            case Ate():
                self._worths[event.eater] = self._worths.get(event.eater, 0) + self._worths.pop(event.victim, 0)
            case Removed():
                self._worths.pop(event.piece, None)
            case Grew():
                self._weigh(event.piece, event.worth, self._worths.get(event.piece))
            case Caught():
                self._caught(event)
            case Bit():
                if not 0 < event.lives == self._lives - 1:
                    self.broken(LIVES, f"a bite by {event.piece} took {self._lives} lives to {event.lives}")
                self._lives = event.lives
                self._combo //= 2
            case StageBegan():
                if event.number != self._stage + 1:
                    self.broken(STAGES, f"stage {event.number} followed stage {self._stage}")
                self._stage = event.number
            case Won():
                self._won(event)
            case Restarted():
                self._begin()

    def finish(self, summary: Mapping[str, Any]) -> None:
        super().finish(summary)
        for enemy in summary["enemies"]:
            self._weigh(enemy["id"], enemy["worth"], self._worths.get(enemy["id"]))
        if summary["score"] != self._score or self._unscored:
            self.broken(SCORE, f"the score is {summary['score']}, which is not what the player's meals add up to")
        if summary["lives"] != self._lives:
            self.broken(LIVES, f"the player has {summary['lives']} lives, and its bites and giants leave {self._lives}")

    def _weigh(self, name: str, said: int, worth: int | None) -> None:
        if said != worth:
            self.broken(WORTH, f"{name} is said to be worth {said}, and its meals make it {worth}")

    def _caught(self, event: Caught) -> None:
        if event.piece not in self._unscored:
            self.broken(SCORE, f"{event.piece} scored twice, or without being eaten by the player")
        else:
            self._weigh(event.piece, event.worth, self._unscored.pop(event.piece))
        if not 1 <= event.combo <= self._combo + 1:
            self.broken(SCORE, f"a combo of {self._combo} became {event.combo}")
        self._combo = event.combo
        self._score += event.worth * event.combo
        self._lives = min(5, self._lives + (event.worth >= 50))

    def _won(self, event: Won) -> None:
        if self._stage != 4 or self._worths or self._over:
            self.broken(STAGES, f"the game was won out of turn, in stage {self._stage} with {len(self._worths)} left")
        if event.bonus != self._score * self._lives // 10:
            self.broken(SCORE, f"{self._lives} lives and {self._score} points earned a bonus of {event.bonus}")
        self._score += event.bonus
        super().see(Over())  # nothing may move after a win either
