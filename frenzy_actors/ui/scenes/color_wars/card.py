"""Color Wars' card in the menu."""

from collections.abc import Sequence

from pygame import Surface

from ....games.color_wars.game import ColorWars
from ....games.color_wars.rules import HIGHEST_LEVEL, Options
from ...card import CampaignCard, Form
from .field import HUES, token


class ColorWarsCard(CampaignCard):
    title = ColorWars.title
    blurb = "Place orange, and race two rivals to fill the lines."
    campaign = ColorWars.name
    last_level = HIGHEST_LEVEL

    def pictures(self, side: int) -> Sequence[Surface]:
        return [token(colour, side * 5 // 6) for colour in HUES]

    def choice(self) -> ColorWars:
        return ColorWars(Options(self.level))

    def fill_in(self, form: Form) -> None:
        self.level_stepper(form, ("z", "x"))
        form.record(f"Best score: {self.saves.best(self.choice().score_key)}")
