"""Bots with a person's limits, against which the games' difficulty is tuned. balance.py plays them."""

from abc import abstractmethod
from collections import deque
from dataclasses import dataclass
from typing import ClassVar

from msgspec.structs import replace

from frenzy_actors.actors.messages import INSTANT, Address, Message
from frenzy_actors.games.cats_vs_mice import rules
from frenzy_actors.games.cats_vs_mice.bot import CatsBot
from frenzy_actors.games.cats_vs_mice.messages import CatsSnapshot, Collect, Place
from frenzy_actors.games.frenzy.messages import FrenzySnapshot, Move
from frenzy_actors.games.frenzy.rules import STEPS
from frenzy_actors.games.frenzy.swarm.bot import SwarmBot
from frenzy_actors.games.frenzy.waves.bot import WavesBot
from frenzy_actors.games.kit.board import BOARD, PLAYER, Look
from frenzy_actors.games.kit.bot import Bot, Seen


@dataclass(frozen=True)
class Limits:
    #: How out of date its picture of the opponents is, at the least.
    reaction_seconds: float
    #: Key presses and clicks.
    actions_a_second: float
    #: The share of its inputs that go wrong.
    slips: float


class HumanLimits(Bot[Seen]):
    """Mix this in before a bot. It then chooses as before, but late, slowly and not always as it meant to."""

    limits: ClassVar[Limits]
    _memory: deque[Seen]

    @abstractmethod
    def perceive(self, earlier: Seen, now: Seen) -> Seen:
        """The opponents as they were, and its own pieces as they are: people know what they have done."""

    @abstractmethod
    def slip(self, meant: Message) -> Message:
        """What it sends when its finger slips."""

    def actions_for(self, message: Message) -> int:
        return 1

    def on_start(self) -> None:
        self._memory = deque()
        super().on_start()

    def receive(self, message: Seen) -> None:
        if message.status != "running" or message.paused:
            self._memory.clear()
            super().receive(message)
            return
        limits, memory = self.limits, self._memory
        memory.append(message)
        while len(memory) > 1 and memory[1].at <= message.at - limits.reaction_seconds + INSTANT:
            memory.popleft()
        actions = 0
        for meant in self.choose(self.perceive(memory[0], message)):
            actions += self.actions_for(meant)
            sent = self.slip(meant) if self.random.random() < limits.slips else meant
            self.send_later((actions - 1) / limits.actions_a_second, Address(PLAYER), sent)
        self.send_later(max(1, actions) / limits.actions_a_second, Address(BOARD), Look())


class HumanFrenzyLimits(HumanLimits[FrenzySnapshot]):
    limits = Limits(reaction_seconds=0.25, actions_a_second=4, slips=0.05)

    def perceive(self, earlier: FrenzySnapshot, now: FrenzySnapshot) -> FrenzySnapshot:
        seen = {piece.name: piece for piece in earlier.pieces if piece.name != PLAYER}
        known = (piece for piece in now.pieces if piece.name == PLAYER or piece.name in seen)
        return replace(now, pieces=tuple(seen.get(piece.name, piece) for piece in known))

    def slip(self, meant: Message) -> Message:
        return Move(self.random.choice([step for step in STEPS if Move(step) != meant]))


class HumanWavesBot(HumanFrenzyLimits, WavesBot):
    pass


class HumanSwarmBot(HumanFrenzyLimits, SwarmBot):
    pass


class HumanCatsBot(HumanLimits[CatsSnapshot], CatsBot):
    limits = Limits(reaction_seconds=2, actions_a_second=2, slips=0.1)
    #: Slow hands alone hardly matter here: with the income of ten chefs, it wins with no vacuum.
    most_chefs = 5

    def perceive(self, earlier: CatsSnapshot, now: CatsSnapshot) -> CatsSnapshot:
        return replace(now, mice=earlier.mice, piles=tuple(pile for pile in now.piles if pile in earlier.piles))

    def slip(self, meant: Message) -> Message:
        """A cat goes in the row beside the one that was meant."""
        if not isinstance(meant, Place):
            return meant
        column, row = meant.cell
        beside = [each for each in (row - 1, row + 1) if 0 <= each < rules.ROWS]
        return Place(meant.cat, (column, self.random.choice(beside)))

    def actions_for(self, message: Message) -> int:
        return 1 if isinstance(message, Collect) else 2  # a card, and then a tile
