"""The built-in player of Waves."""

from ...kit.board import Cell
from ..bot import FrenzyBot
from ..messages import FrenzySnapshot
from .messages import WavesSnapshot


class WavesBot(FrenzyBot):
    """Goes for a pickup as it would for an enemy."""

    def prey(self, snapshot: FrenzySnapshot) -> list[Cell]:
        assert isinstance(snapshot, WavesSnapshot)
        return super().prey(snapshot) + ([snapshot.pickup.cell] if snapshot.pickup else [])
