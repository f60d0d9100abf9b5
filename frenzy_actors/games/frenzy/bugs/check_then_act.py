from typing import Any

from ....actors.messages import Message
from ..board import FrenzyBoard
from ..classic import ClassicBoard
from ..enemy import Enemy
from ..events import Moved
from ..game import Frenzy
from ..messages import Move, Turn
from ..rules import Direction, Piece, neighbour
from ..rush import RushBoard


class IsFree(Message):
    step: Direction


class Vacant(Message):
    free: bool


class MoveIntoFree(Move):
    pass


class AskingEnemy(Enemy):
    def receive(self, message: Any) -> None:
        match message:
            case Turn():
                self.reply(IsFree(self._route.next))
            case Vacant(free):
                step = self._route.next
                self._route.advance(None)
                self.reply((MoveIntoFree if free else Move)(step, self._route.next))
            case _:
                super().receive(message)


class AnsweringBoard(FrenzyBoard):
    _checked = False

    def play(self, message: Any) -> None:
        self._checked = isinstance(message, MoveIntoFree)
        if isinstance(message, IsFree):
            if (piece := self._grid.pieces.get(self.sender)) is not None:
                self.reply(Vacant(neighbour(piece.cell, message.step, self._grid.size) not in self._grid.occupants))
        else:
            super().play(Move(message.step, message.next) if self._checked else message)

    def _move(self, name: str, move: Move, now: float) -> Piece:
        if not self._checked:
            return super()._move(name, move, now)
        old = self._grid.pieces[name]
        cell = neighbour(old.cell, move.step, self._grid.size)
        piece = Piece(name, old.label, cell, old.motion, move.step, now, move.next)
        # Wrong: the cell was free when the enemy asked, so surely there is nobody to eat.
        self._grid.put(piece)
        self.announce(Moved(name, cell))
        return piece


class AnsweringClassic(AnsweringBoard, ClassicBoard):
    pass


class AnsweringRush(AnsweringBoard, RushBoard):
    pass


class CheckThenAct(Frenzy):
    bug = "check-then-act"
    flaw = "An enemy asks whether a cell is free, and then moves there."

    def board(self) -> FrenzyBoard:
        return (AnsweringRush if self.options.rush else AnsweringClassic)(self.options, AskingEnemy)
