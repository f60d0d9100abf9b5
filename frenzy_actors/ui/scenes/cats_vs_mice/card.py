"""The card of Cats vs. Mice in the menu."""

from collections.abc import Sequence

from pygame import Surface

from ....games.cats_vs_mice.game import CatsVsMice
from ....games.cats_vs_mice.level_file import built_in
from ....games.cats_vs_mice.rules import LEVELS
from ...canvas import art
from ...card import CampaignCard, Form


class CatsCard(CampaignCard):
    title = CatsVsMice.title
    blurb = "Place cats to keep the mice from the Cheese Feast."
    campaign = CatsVsMice.name
    last_level = LEVELS

    def pictures(self, side: int) -> Sequence[Surface]:
        return [art(name, (side, side)) for name in ("chef", "single", "basic-1", "helmet-2")]

    def choice(self) -> CatsVsMice:
        return CatsVsMice(built_in(self.level))

    def fill_in(self, form: Form) -> None:
        self.level_stepper(form, ("c", "b"))
        form.note(self.choice().options.level.name)
        form.record(f"Levels won: {min(LEVELS, self.saves.unlocked(self.campaign) - 1)} of {LEVELS}")
