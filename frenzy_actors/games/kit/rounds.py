"""A board that plays in rounds: ask some actors, gather every answer, settle them in a fixed order.

Input that arrives while a round is open waits until it is settled. So the order in which answers
arrive can never show in the game.
"""

from abc import abstractmethod
from collections import deque
from collections.abc import Mapping
from typing import TypeVar

from ...actors.messages import Address, Message
from .board import Board

Input = TypeVar("Input", bound=Message)


class Answer(Message):
    """An actor's reply to the question of a round."""


class Tick(Message):
    """The board to itself: the next round is due."""


Answers = Mapping[str, Answer]


class RoundBoard(Board[Input | Answer | Tick]):
    def __init__(self) -> None:
        super().__init__()
        self._asked: list[str] = []
        self._answers: dict[str, Answer] = {}
        self._waiting_input: deque[Input | Tick] = deque()
        self._tick_on_its_way = False
        self._last_due: float | None = None

    @abstractmethod
    def handle_input(self, message: Input) -> None:
        """Handle input. No round is open."""

    @abstractmethod
    def tick(self) -> None:
        """The next round is due."""

    @abstractmethod
    def settle(self, answers: Answers) -> None:
        """Everyone has answered. The answers are in the order of asking."""

    @abstractmethod
    def period(self) -> float | None:
        """The seconds from one tick to the next, or None while there is nothing to tick for."""

    @property
    def gathering(self) -> bool:
        return bool(self._asked)

    def open_round(self, questions: Mapping[str, Message]) -> None:
        """Send each actor its question. With nobody to ask, it is settled at once."""
        self._asked = list(questions)
        for name, question in questions.items():
            self.send(Address(name), question)
        if not questions:
            self.settle({})

    def play(self, message: Input | Answer | Tick) -> None:
        if isinstance(message, Answer):
            self._answers[self.sender] = message
            if len(self._answers) < len(self._asked):
                return
            answers = {name: self._answers[name] for name in self._asked}
            self._asked = []
            self._answers = {}
            self.settle(answers)
        else:
            self._waiting_input.append(message)
        while self._waiting_input and not self._asked:
            waited = self._waiting_input.popleft()
            if not isinstance(waited, Tick):
                self.handle_input(waited)
                continue
            self._tick_on_its_way = False
            if self.period() is not None:
                self.tick()
        if not self._asked and not self._tick_on_its_way:
            self._schedule_tick()

    def count_from(self, moment: float) -> None:
        """Time the ticks as if the last had been due at this moment."""
        self._last_due = moment

    def _schedule_tick(self) -> None:
        period = self.period()
        if period is None:
            self._last_due = None
            return
        self._last_due = max(self.now, (self.now if self._last_due is None else self._last_due) + period)
        self._tick_on_its_way = True
        self.send_later(self._last_due - self.now, self.address, Tick())

    @property
    def presentable(self) -> bool:
        return not self._asked  # a snapshot must not show a half-settled round
