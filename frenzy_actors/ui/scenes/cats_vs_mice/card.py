"""The card of Cats vs. Mice in the menu."""

import math

from msgspec.structs import replace
from pygame import Rect

from ....games.cats_vs_mice.endless import ENDLESS, Endless
from ....games.cats_vs_mice.game import CatsVsMice
from ....games.cats_vs_mice.level import Entry, Level, Options
from ....games.cats_vs_mice.level_file import built_in
from ....games.cats_vs_mice.messages import CatsSnapshot, Place
from ....games.cats_vs_mice.rules import COLUMNS, LEVELS, ROWS
from ....games.kit.arcade import Arcade
from ....games.kit.records import MOST_STARS
from ...kit.canvas import Canvas
from ...store.saves import Saves
from ..kit.card import CampaignCard, Form
from ..kit.demo import Demo
from .kitchen import LEFT, RIGHT, TOP, Kitchen

_MICE = ("basic", "helmet", "sporty")
_DEMO = Level("Demo", 1400, tuple(Entry(1.9 * n, _MICE[n // 2 % 3], n * 2 % ROWS) for n in range(36)))
_CATS = [Place(kind, (4, row)) for row, kind in enumerate(("double", "single", "double", "ice", "double"))]


class CatsCard(CampaignCard):
    title = CatsVsMice.title
    blurb = "Place cats to keep the mice from the Cheese Feast."
    last_level = LEVELS

    def __init__(self, saves: Saves) -> None:
        super().__init__(saves)
        self.demo: Demo = Demo(CatsVsMice(Options(_DEMO)), 14, 70, _CATS)

    @property
    def campaign(self) -> str:
        return CatsVsMice.name

    def recall(self, game: Arcade) -> None:
        if isinstance(game, CatsVsMice):
            self.saves.set(endless=isinstance(game, Endless))

    def draw_picture(self, canvas: Canvas, rect: Rect) -> None:
        """The right of the kitchen, where the cats and the mice meet."""
        snapshot = self.demo.snapshot
        side = math.ceil(rect.height / ROWS)
        assert isinstance(snapshot, CatsSnapshot)
        space = Rect(0, 0, math.ceil(side * (LEFT + COLUMNS + RIGHT)), math.ceil(side * (TOP + ROWS)))
        space.bottomright = (rect.right + side * 4 // 5, rect.bottom + 1)
        blows = tuple(each for each in snapshot.flourishes if each.kind != "collected")  # its sums would be huge here
        Kitchen(space).draw(self.demo.frame(canvas), replace(snapshot, flourishes=blows, piles=()), None)

    def choice(self) -> CatsVsMice:
        return Endless(ENDLESS) if self.saves.settings.endless else CatsVsMice(built_in(self.level))

    def fill_in(self, form: Form) -> None:
        saves = self.saves
        game = self.choice()
        form.modes(
            ("Levels", "l", not saves.settings.endless, lambda: saves.set(endless=False)),
            ("Endless", "e", saves.settings.endless, lambda: saves.set(endless=True)),
        )
        if isinstance(game, Endless):
            form.note("Ever harder waves")
            if table := saves.table(game.score_key):
                form.note(f"Furthest: wave {max(run.wave for run in table)}")
            form.record(f"Best {saves.best(game.score_key):,} mice")
        else:
            self.level_stepper(form, ("c", "b"))
            form.note(game.options.level.name)
            form.record(f"{self.stars_text} of {LEVELS * MOST_STARS}")
