"""The built-in player of Swarm."""

from collections.abc import Sequence

from msgspec.structs import replace

from ....actors.messages import Message
from ...kit.board import PLAYER
from ..bot import FrenzyBot
from ..messages import FrenzySnapshot
from ..rules import offset
from .messages import SwarmSnapshot

#: An enemy that is further off cannot land where the next step does.
_NEAR = 2


class SwarmBot(FrenzyBot):
    """Picks the enemy that is worth most for the way to it, and goes for that and those beside it."""

    def choose(self, snapshot: FrenzySnapshot) -> Sequence[Message]:
        assert isinstance(snapshot, SwarmSnapshot)
        size = self._size
        worths = snapshot.worths()
        across, down = ([abs(offset(here, there, size)) for there in range(size)] for here in snapshot.focus)
        near = []
        target = None
        best = 0.0
        for piece in snapshot.pieces:
            steps = across[piece.cell[0]] + down[piece.cell[1]]
            if steps <= _NEAR:
                near.append(piece)
            elif piece.name != PLAYER and (appeal := worths.get(piece.name, 1) / steps**2) > best:
                best = appeal
                target = piece
        return super().choose(replace(snapshot, pieces=(*near, target) if target else tuple(near)))
