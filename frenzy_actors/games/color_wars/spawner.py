"""The spawner lays out levels and places the rivals. That takes a while, and is off the board's thread."""

from typing import assert_never

from ...runtime.actor import Actor
from .levels import complete, make_level, new_rivals
from .messages import Lay, Laying, Prospect, Survey, Surveyed
from .prospects import Prospects
from .rules import Layout


class Spawner(Actor[Lay | Survey]):
    def __init__(self, drawing: Layout | None) -> None:
        super().__init__()
        self._drawing = drawing
        self._campaign = self._level = 0
        self._layout = Layout(())

    def on_start(self) -> None:
        # Drawn once and first, so that a level is the same however the player came to it.
        self._campaign = self.random.randrange(2**32)

    def receive(self, message: Lay | Survey) -> None:
        match message:
            case Lay():
                self._layout = self._lay(message.level)
                self._level = message.level
                self.reply(Laying(self._layout))
            case Survey():
                self.reply(Surveyed(survey(self._layout)))
            case _:
                assert_never(message)

    def _lay(self, level: int) -> Layout:
        if self._drawing is not None:
            again = level == self._level
            return complete(Layout(self._drawing.rows) if again else self._drawing, self.random)
        if level == self._level:
            return new_rivals(self._layout, level, self.random)
        return make_level(self._campaign, level)


def survey(layout: Layout) -> tuple[Prospect, ...]:
    assert layout.blue is not None
    assert layout.pink is not None
    prospects = Prospects(layout.rows)
    prospects.face(layout.blue, layout.pink)
    grey = (cell for cell in prospects.cells if cell not in (layout.blue, layout.pink))
    return tuple(Prospect(cell, *prospects.result(cell)) for cell in grey)
