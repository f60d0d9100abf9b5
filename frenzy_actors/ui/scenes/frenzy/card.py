"""Frenzy's card in the menu. Its choices are kept in the saves."""

from collections.abc import Sequence

from pygame import Surface

from ....games.arcade import Arcade
from ....games.frenzy import rules
from ....games.frenzy.game import Frenzy
from ...card import Card, Form
from .pieces import body

_MOTIONS = (*rules.MOTIONS, "mixed")


class FrenzyCard(Card):
    title = Frenzy.title
    blurb = "Eat as many enemies as you can before one eats you."

    def recall(self, game: Arcade) -> None:
        if isinstance(game, Frenzy):
            options = game.options
            self.saves.set(size=options.size, motion=options.motion, rush=options.rush)

    def pictures(self, side: int) -> Sequence[Surface]:
        return [body(kind, side * 5 // 6) for kind in (None, *rules.MOTIONS)]

    def choice(self) -> Frenzy:
        settings = self.saves.settings
        size = min(rules.LARGEST, max(rules.SMALLEST, settings.size))
        motion = settings.motion if settings.motion in _MOTIONS else _MOTIONS[0]
        return Frenzy(rules.Options(size, settings.rush, motion))  # type: ignore[arg-type]

    def fill_in(self, form: Form) -> None:
        saves, game = self.saves, self.choice()
        size, motion, rush = game.options.size, game.options.motion, game.options.rush
        form.mode("Classic", "k", not rush, lambda: saves.set(rush=False))
        form.mode("Rush", "r", rush, lambda: saves.set(rush=True))
        sizes, limit = range(rules.SMALLEST, rules.LARGEST + 1), f"Boards go from {rules.SMALLEST} to {rules.LARGEST}"
        form.stepper(f"{size} by {size}", size, sizes, limit, ("-", "+"), lambda size: saves.set(size=size))
        following = _MOTIONS[(_MOTIONS.index(motion) + 1) % len(_MOTIONS)]
        form.button(f"Motion: {motion}", "o", lambda: saves.set(motion=following), name="Motion")
        form.record(f"Best: {saves.best(game.score_key):,}")
