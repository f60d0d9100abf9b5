from ..board import FrenzyBoard
from ..classic import ClassicBoard
from ..events import Moved
from ..game import Frenzy
from ..messages import Move
from ..rules import Options, Piece, neighbour
from ..rush import RushBoard


class TrustingBoard(FrenzyBoard):
    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._eaten_pieces: dict[str, Piece] = {}

    def _take_off(self, name: str) -> Piece:
        piece = super()._take_off(name)
        self._eaten_pieces[name] = piece
        return piece

    def _enemy_turn(self, name: str, move: Move) -> None:
        if self.sender in self._eaten_pieces:
            # Wrong: it was told to stop, so surely a move from it means that it is still in play.
            ghost = self._eaten_pieces[name]
            self.announce(Moved(name, neighbour(ghost.cell, move.step, self._grid.size)))
        else:
            super()._enemy_turn(name, move)


class TrustingClassic(TrustingBoard, ClassicBoard):
    pass


class TrustingRush(TrustingBoard, RushBoard):
    pass


class GhostMove(Frenzy):
    bug = "ghost-move"
    flaw = "An eaten enemy's move in flight is still applied."

    def board(self) -> FrenzyBoard:
        return (TrustingRush if self.options.rush else TrustingClassic)(self.options)
