"""Frenzy's card in the menu. Its choices are kept in the saves."""

from functools import partial

from pygame import Rect

from ....games.frenzy import rules
from ....games.frenzy.bot import FrenzyBot
from ....games.frenzy.game import Frenzy
from ....games.frenzy.messages import FrenzySnapshot, Spawn
from ....games.frenzy.swarm.game import Swarm, swarm_options
from ....games.frenzy.swarm.rules import USUAL_ENEMIES
from ....games.frenzy.waves.game import Waves
from ....games.kit.arcade import Arcade
from ....games.kit.board import Pause, Resume
from ...kit import theme
from ...kit.canvas import Canvas
from ...store.saves import Saves
from ..kit.card import Card, Form
from ..kit.demo import Demo
from .pieces import PAINTS, GridPicture

DEMO_SIZE = 9
_MOTIONS = (*rules.MOTIONS, "mixed")
#: Added in a pause, so that none lands on the player.
_CROWD = [Pause(), *(Spawn((n * 4 % DEMO_SIZE, (n * 7 + n // 3) % DEMO_SIZE)) for n in range(14)), Resume()]


class _Dawdler(FrenzyBot):
    """Slow enough to leave something to look at."""

    reaction_seconds = 0.5


class FrenzyCard(Card):
    title = Frenzy.title
    blurb = "Eat as many enemies as you can before one eats you."

    def __init__(self, saves: Saves) -> None:
        super().__init__(saves)
        self.demo: Demo = Demo(
            Frenzy(rules.Options(DEMO_SIZE, motion="mixed")), 0.4, 7.5, _CROWD, partial(_Dawdler, DEMO_SIZE)
        )
        #: The row in the middle of the picture, which has no room for them all and follows the player.
        self._middle = self._player_row(DEMO_SIZE / 2)

    def recall(self, game: Arcade) -> None:
        if not isinstance(game, Frenzy):
            return
        options = game.options
        if isinstance(game, Swarm):
            self.saves.set(swarm=True, enemies=options.swarm)
        elif not rules.SMALLEST <= options.size <= rules.LARGEST:
            return
        elif isinstance(game, Waves):
            self.saves.set(size=options.size, waves=True, swarm=False)
        else:
            self.saves.set(size=options.size, motion=options.motion, rush=options.rush, waves=False, swarm=False)

    def advance(self, seconds: float) -> None:
        super().advance(seconds)
        self._middle += (self._player_row(self._middle) - self._middle) * min(1.0, 2 * seconds)

    def _player_row(self, otherwise: float) -> float:
        return next((piece.cell[1] + 0.5 for piece in self._snapshot.pieces if piece.motion is None), otherwise)

    def draw_picture(self, canvas: Canvas, rect: Rect) -> None:
        frame = self.demo.frame(canvas)
        snapshot = self._snapshot
        span = rect.width + DEMO_SIZE
        space = Rect(rect.left, rect.centery - self._middle * span / DEMO_SIZE, span, span)
        grid = GridPicture(space.clamp(rect.inflate(DEMO_SIZE, 2 * max(0, span - rect.height))), DEMO_SIZE)
        grid.face_cell = 16  # nobody needs to read these labels
        grid.draw_floor(canvas)
        grid.draw_threats(canvas, snapshot, theme.RED + "38")
        grid.draw_pieces(frame, snapshot, PAINTS)
        for meal in snapshot.meals[-4:]:
            grid.draw_meal(frame, meal)

    @property
    def _snapshot(self) -> FrenzySnapshot:
        snapshot = self.demo.snapshot
        assert isinstance(snapshot, FrenzySnapshot)
        return snapshot

    def choice(self) -> Frenzy:
        settings = self.saves.settings
        if settings.swarm:
            return Swarm(swarm_options(settings.enemies))
        if settings.waves:
            return Waves(rules.Options(settings.size))
        return Frenzy(rules.Options(settings.size, settings.rush, settings.motion))

    def fill_in(self, form: Form) -> None:
        saves = self.saves
        settings = self.saves.settings
        mode = "swarm" if settings.swarm else "waves" if settings.waves else "rush" if settings.rush else "classic"
        form.modes(
            ("Waves", "w", mode == "waves", lambda: saves.set(swarm=False, waves=True)),
            ("Swarm", "n", mode == "swarm", lambda: saves.set(swarm=True)),
        )
        form.modes(
            ("Classic", "k", mode == "classic", lambda: saves.set(swarm=False, waves=False, rush=False)),
            ("Rush", "r", mode == "rush", lambda: saves.set(swarm=False, waves=False, rush=True)),
        )
        if settings.swarm:
            self._fill_in_swarm(form)
        else:
            self._fill_in_board(form)
        form.record(f"Best {saves.best(self.choice().score_key):,}")

    def _fill_in_swarm(self, form: Form) -> None:
        enemies = self.saves.settings.enemies
        counts = sorted({*USUAL_ENEMIES, enemies})
        limit = "For any other number, run frenzy --swarm --enemies N"
        at = counts.index(enemies)
        form.stepper(
            f"{enemies:,}", at, range(len(counts)), limit, ("-", "+"), lambda at: self.saves.set(enemies=counts[at])
        )
        form.note("enemies, each a thread")

    def _fill_in_board(self, form: Form) -> None:
        saves = self.saves
        settings = saves.settings
        size = settings.size
        sizes = range(rules.SMALLEST, rules.LARGEST + 1)
        limit = f"Boards go from {rules.SMALLEST} to {rules.LARGEST}"
        form.stepper(f"{size} by {size}", size, sizes, limit, ("-", "+"), lambda size: saves.set(size=size))
        if settings.waves:
            table = saves.table(self.choice().score_key)
            form.note(f"Furthest: wave {max(run.wave for run in table)}" if table else "Combos and pickups")
        else:
            following = _MOTIONS[(_MOTIONS.index(settings.motion) + 1) % len(_MOTIONS)]
            form.button(f"Motion: {settings.motion}", "o", lambda: saves.set(motion=following), name="Motion")
