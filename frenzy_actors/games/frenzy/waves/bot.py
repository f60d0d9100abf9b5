"""The built-in players of Waves."""

from msgspec.structs import replace

from ....actors.messages import Message
from ...kit.board import PLAYER, Cell
from ...kit.human import HumanLimits, Limits
from ..bot import FrenzyBot
from ..messages import FrenzySnapshot, Move
from ..rules import STEPS
from .messages import WavesSnapshot


class WavesBot(FrenzyBot):
    """Goes for a pickup as it would for an enemy."""

    def prey(self, snapshot: FrenzySnapshot) -> list[Cell]:
        assert isinstance(snapshot, WavesSnapshot)
        return super().prey(snapshot) + ([snapshot.pickup.cell] if snapshot.pickup else [])


class HumanWavesBot(HumanLimits[FrenzySnapshot], WavesBot):
    limits = Limits(reaction_seconds=0.25, actions_a_second=4, slips=0.05)

    def perceive(self, earlier: FrenzySnapshot, now: FrenzySnapshot) -> FrenzySnapshot:
        seen = {piece.name: piece for piece in earlier.pieces if piece.name != PLAYER}
        known = (piece for piece in now.pieces if piece.name == PLAYER or piece.name in seen)
        return replace(now, pieces=tuple(seen.get(piece.name, piece) for piece in known))

    def slip(self, meant: Message) -> Message:
        return Move(self.random.choice([step for step in STEPS if Move(step) != meant]))
