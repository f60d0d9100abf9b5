"""Color Wars' built-in player."""

from collections.abc import Sequence

from ...actors.messages import Message
from ..kit.bot import Bot
from .messages import ColorWarsSnapshot, NewRivals, NextLevel, Place
from .rules import Layout
from .survey import survey


class ColorWarsBot(Bot[ColorWarsSnapshot]):
    """Works out every start, and takes the winning one with the most cells."""

    reaction_seconds = 0.4

    def choose(self, snapshot: ColorWarsSnapshot) -> Sequence[Message]:
        if snapshot.phase != "choosing":
            return []
        prospects = survey(Layout(snapshot.rows, snapshot.start("blue"), snapshot.start("pink")))
        return [Place(max(prospects, key=lambda each: (each.wins, each.cells)).cell)]

    def go_on(self, snapshot: ColorWarsSnapshot) -> Message | None:
        if snapshot.level is None:
            return None
        return NextLevel() if snapshot.status == "won" else NewRivals()
