"""Color Wars' card in the menu."""

from collections.abc import Sequence

from pygame import Surface

from ....games.arcade import Arcade
from ....games.color_wars.cuts.game import Cuts
from ....games.color_wars.game import ColorWars
from ....games.color_wars.rules import HIGHEST_LEVEL, Options
from ...card import CampaignCard, Form
from .field import HUES, token


class ColorWarsCard(CampaignCard):
    title = ColorWars.title
    blurb = "Place orange, and race two rivals to fill the lines."
    last_level = HIGHEST_LEVEL

    @property
    def campaign(self) -> str:
        return str(self._game(1).campaign)

    def recall(self, game: Arcade) -> None:
        if isinstance(game, ColorWars):
            self.saves.set(cuts=isinstance(game, Cuts))

    def pictures(self, side: int) -> Sequence[Surface]:
        return [token(colour, side * 5 // 6) for colour in HUES]

    def choice(self) -> ColorWars:
        return self._game(self.level)

    def fill_in(self, form: Form) -> None:
        saves = self.saves
        form.mode("Races", "a", not saves.settings.cuts, lambda: saves.set(cuts=False))
        form.mode("Cuts", "u", saves.settings.cuts, lambda: saves.set(cuts=True))
        self.level_stepper(form, ("z", "x"))
        ratings = saves.ratings(self.campaign).values()
        form.note(f"{self.stars_text}, score {sum(rating.points for rating in ratings):,}")
        form.record(f"Best {saves.best(self.choice().score_key):,}")

    def _game(self, level: int) -> ColorWars:
        return (Cuts if self.saves.settings.cuts else ColorWars)(Options(level))
