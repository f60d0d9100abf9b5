"""Frenzy's card in the menu. Its choices are kept in the saves."""

from collections.abc import Sequence

from pygame import Surface

from ....games.arcade import Arcade
from ....games.frenzy import rules
from ....games.frenzy.game import Frenzy
from ....games.frenzy.waves.game import Waves
from ...card import Card, Form
from .pieces import PAINTS, body

_MOTIONS = (*rules.MOTIONS, "mixed")


class FrenzyCard(Card):
    title = Frenzy.title
    blurb = "Eat as many enemies as you can before one eats you."

    def recall(self, game: Arcade) -> None:
        if isinstance(game, Waves):
            self.saves.set(size=game.options.size, waves=True)
        elif isinstance(game, Frenzy):
            self.saves.set(size=game.options.size, motion=game.options.motion, rush=game.options.rush, waves=False)

    def pictures(self, side: int) -> Sequence[Surface]:
        return [body(None, side * 7 // 8), *(body(motion, side * 7 // 8, PAINTS[motion]) for motion in rules.MOTIONS)]

    def choice(self) -> Frenzy:
        settings = self.saves.settings
        if settings.waves:
            return Waves(rules.Options(settings.size))
        return Frenzy(rules.Options(settings.size, settings.rush, settings.motion))

    def fill_in(self, form: Form) -> None:
        saves, settings = self.saves, self.saves.settings
        form.mode("Waves", "w", settings.waves, lambda: saves.set(waves=True))
        form.mode("Classic", "k", not (settings.waves or settings.rush), lambda: saves.set(waves=False, rush=False))
        form.mode("Rush", "r", settings.rush and not settings.waves, lambda: saves.set(waves=False, rush=True))
        size, sizes = settings.size, range(rules.SMALLEST, rules.LARGEST + 1)
        limit = f"Boards go from {rules.SMALLEST} to {rules.LARGEST}"
        form.stepper(f"{size} by {size}", size, sizes, limit, ("-", "+"), lambda size: saves.set(size=size))
        if settings.waves:
            form.note("Combos and pickups")
        else:
            following = _MOTIONS[(_MOTIONS.index(settings.motion) + 1) % len(_MOTIONS)]
            form.button(f"Motion: {settings.motion}", "o", lambda: saves.set(motion=following), name="Motion")
        form.record(f"Best {saves.best(self.choice().score_key):,}")
