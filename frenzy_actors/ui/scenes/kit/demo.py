"""A bot's game in virtual time, for a card in the menu to show. It takes no thread."""

from collections.abc import Callable, Sequence
from typing import Any

from ....actors.messages import Message
from ....actors.program import Cue
from ....actors.schedulers.virtual import VirtualScheduler
from ....games.kit.arcade import Arcade
from ....games.kit.board import PLAYER, BoardSnapshot
from ....games.kit.bot import Bot
from ...kit.canvas import Canvas
from ...kit.widgets import Controls
from .scene import Frame


class Demo:
    def __init__(
        self,
        game: Arcade,
        head_start: float,
        seconds: float,
        opening: Sequence[Message] = (),
        bot: Callable[[], Bot[Any]] | None = None,
    ) -> None:
        """It is first seen `head_start` seconds in, and begins again with another seed at `seconds`.

        The `opening` is played before the bot has had its say.
        """
        self._game = game
        self._head_start = head_start
        self._seconds = seconds
        self._opening = opening
        self._bot = bot or game.bot
        self._seed = 0
        self._begin()

    @property
    def snapshot(self) -> BoardSnapshot:
        return self._game.snapshot(self._run.cast)

    def frame(self, canvas: Canvas) -> Frame:
        return Frame(canvas, Controls(inert=True), self._run.now(), self._seed, live=False)

    def advance(self, seconds: float) -> None:
        self._run.advance(self._run.now() + seconds)
        if self._run.now() >= self._seconds:
            self._begin()

    def _begin(self) -> None:
        self._seed += 1
        self._run = VirtualScheduler(self._game, self._seed)
        self._run.play(self._game.timed([Cue(0.0, PLAYER, each) for each in self._opening]))
        self._run.add("bot", self._bot())
        self._run.advance(self._head_start)
