"""The card of Cats vs. Mice in the menu."""

from collections.abc import Sequence

from pygame import Surface

from ....games.arcade import Arcade
from ....games.cats_vs_mice.endless import ENDLESS, Endless
from ....games.cats_vs_mice.game import CatsVsMice
from ....games.cats_vs_mice.level_file import built_in
from ....games.cats_vs_mice.rules import LEVELS
from ...canvas import art
from ...card import CampaignCard, Form


class CatsCard(CampaignCard):
    title = CatsVsMice.title
    blurb = "Place cats to keep the mice from the Cheese Feast."
    last_level = LEVELS

    @property
    def campaign(self) -> str:
        return CatsVsMice.name

    def recall(self, game: Arcade) -> None:
        if isinstance(game, CatsVsMice):
            self.saves.set(endless=isinstance(game, Endless))

    def pictures(self, side: int) -> Sequence[Surface]:
        return [art(name, (side, side)) for name in ("chef", "single", "basic-1", "helmet-2")]

    def choice(self) -> CatsVsMice:
        return Endless(ENDLESS) if self.saves.settings.endless else CatsVsMice(built_in(self.level))

    def fill_in(self, form: Form) -> None:
        saves, game = self.saves, self.choice()
        form.mode("Levels", "l", not saves.settings.endless, lambda: saves.set(endless=False))
        form.mode("Endless", "e", saves.settings.endless, lambda: saves.set(endless=True))
        if isinstance(game, Endless):
            form.note("Ever harder waves")
            if table := saves.table(game.score_key):
                form.note(f"Furthest: wave {max(run.wave for run in table)}")
            form.record(f"Best {saves.best(game.score_key):,} mice")
        else:
            self.level_stepper(form, ("c", "b"))
            form.note(game.options.level.name)
            form.record(f"{min(LEVELS, saves.unlocked(self.campaign) - 1)} of {LEVELS} won, {self.stars_text}")
