"""The spawner lays out levels and places the rivals. That takes a while, and is off the board's thread."""

from typing import assert_never

from ...actors.actor import Actor
from .levels import campaign_of, complete, is_fair, make_level, new_rivals
from .messages import Lay, Laying, Survey, Surveyed
from .rules import Layout, Options
from .survey import survey

#: Tries at fair new rivals, before a new pattern is dealt instead.
FAIR_TRIES = 12


class Spawner(Actor[Lay | Survey]):
    def __init__(self, options: Options) -> None:
        super().__init__()
        self._options = options
        self._campaign = 0
        self._level = 0
        self._layout = Layout(())
        self._seed: int | None = None

    def on_start(self) -> None:
        # Drawn once and first, so that a level is the same however the player came to it.
        self._campaign = self.random.randrange(2**32)

    def receive(self, message: Lay | Survey) -> None:
        match message:
            case Lay():
                laying = self._lay(message.level)
                self._layout = laying.layout
                self._seed = laying.seed
                self._level = message.level
                self.reply(laying)
            case Survey():
                self.reply(self._survey())
            case _:
                assert_never(message)

    def _lay(self, level: int) -> Laying:
        drawing = self._options.board
        again = level == self._level
        if drawing is not None:
            return Laying(complete(Layout(drawing.rows) if again else drawing, self.random))
        return self._deal_again(level) if again else self._deal(level)

    def _deal(self, level: int) -> Laying:
        layout = make_level(self._campaign, level)
        return Laying(layout) if self._will_do(layout, level) else self._borrow(level)

    def _deal_again(self, level: int) -> Laying:
        for _ in range(FAIR_TRIES):
            if self._will_do(layout := new_rivals(self._layout, level, self.random), level):
                return Laying(layout, seed=self._seed)
        return self._borrow(level)

    def _borrow(self, level: int) -> Laying:
        """This level from another seed, which deals it fairly."""
        while True:
            seed = self.random.randrange(1_000_000)
            if is_fair(layout := make_level(campaign_of(seed), level), level):
                return Laying(layout, seed=seed)

    def _will_do(self, layout: Layout, level: int) -> bool:
        return not self._options.fair or is_fair(layout, level)

    def _survey(self) -> Surveyed:
        return Surveyed(survey(self._layout))
