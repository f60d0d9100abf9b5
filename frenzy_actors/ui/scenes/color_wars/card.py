"""Color Wars' card in the menu."""

from pygame import Rect

from ....games.color_wars.cuts.game import Cuts
from ....games.color_wars.game import ColorWars
from ....games.color_wars.messages import ColorWarsSnapshot
from ....games.color_wars.rules import HIGHEST_LEVEL, Options
from ....games.kit.arcade import Arcade
from ...kit.canvas import Canvas
from ...store.saves import Saves
from ..kit.card import CampaignCard, Form
from ..kit.demo import Demo
from ..kit.tiles import Tiles
from .field import draw_field


class ColorWarsCard(CampaignCard):
    title = ColorWars.title
    blurb = "Place orange, and race two rivals to fill the lines."
    last_level = HIGHEST_LEVEL

    def __init__(self, saves: Saves) -> None:
        super().__init__(saves)
        self.demo: Demo = Demo(ColorWars(Options(2)), 1.0, 12.5)

    @property
    def campaign(self) -> str:
        return str(self._game(1).campaign)

    def recall(self, game: Arcade) -> None:
        if isinstance(game, ColorWars):
            self.saves.set(cuts=isinstance(game, Cuts))

    def draw_picture(self, canvas: Canvas, rect: Rect) -> None:
        snapshot = self.demo.snapshot
        assert isinstance(snapshot, ColorWarsSnapshot)
        tiles = Tiles(canvas.inside(rect, 10), len(snapshot.rows[0]), len(snapshot.rows))
        draw_field(self.demo.frame(canvas), rect, tiles, snapshot, least_token=14)

    def choice(self) -> ColorWars:
        return self._game(self.level)

    def fill_in(self, form: Form) -> None:
        saves = self.saves
        form.modes(
            ("Races", "a", not saves.settings.cuts, lambda: saves.set(cuts=False)),
            ("Cuts", "u", saves.settings.cuts, lambda: saves.set(cuts=True)),
        )
        self.level_stepper(form, ("z", "x"))
        ratings = saves.ratings(self.campaign).values()
        form.note(f"{self.stars_text}, score {sum(rating.points for rating in ratings):,}")
        form.record(f"Best {saves.best(self.choice().score_key):,}")

    def _game(self, level: int) -> ColorWars:
        return (Cuts if self.saves.settings.cuts else ColorWars)(Options(level))
