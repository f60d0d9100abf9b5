"""The menu: pick a game and its options, and see the best scores. No actors run while it shows."""

from collections.abc import Callable, Sequence
from functools import partial

from pygame import Rect, Surface

from ..games.arcade import Arcade
from ..games.cats_vs_mice import rules as cats_rules
from ..games.cats_vs_mice.game import CatsVsMice
from ..games.cats_vs_mice.level_file import built_in
from ..games.color_wars import rules as color_wars_rules
from ..games.color_wars.game import ColorWars
from ..games.frenzy import rules as frenzy_rules
from ..games.frenzy.game import Frenzy
from . import theme
from .canvas import Canvas, art
from .desk import Desk
from .scenes.color_wars_field import HUES, token
from .scenes.frenzy_pieces import body
from .widgets import Controls

DESIGN = (1060, 660)
_MOTIONS = (*frenzy_rules.MOTIONS, "mixed")


class Menu:
    def __init__(self, desk: Desk, just_played: Arcade | None = None) -> None:
        self.controls = Controls()
        self._desk = desk
        self._chosen: Arcade | None = None
        self._leaving = False
        self._levels = {name: min(last, desk.saves.unlocked(name)) for name, last in _LAST_LEVELS.items()}
        if isinstance(just_played, Frenzy):  # so that its best score is the one on show
            options = just_played.options
            desk.saves.set(size=options.size, motion=options.motion, rush=options.rush)

    def leave(self) -> None:
        self._leaving = True

    def choose(self) -> Arcade | None:
        """Show the menu until the player picks a game, or quits."""
        window = self._desk.window
        self._desk.show("Frenzy Actors", DESIGN)
        refusal, stirred = None, True
        while not (self._chosen or self._leaving or window.closed):
            if stirred or refusal != self.controls.refusal:
                refusal = self.controls.refusal
                self.draw()
                window.flip()
            window.wait_for_frame()
            stirred = window.poll(self.controls, self.draw)  # so each of several quick keys sees the last one's effect
        return self._chosen

    def draw(self) -> None:
        surface, controls = self._desk.window.surface, self.controls
        surface.fill(theme.BACKGROUND)
        canvas = Canvas(surface, surface.get_rect(), DESIGN, least_scale=0)
        controls.clear()
        room = canvas.column(1060)
        room.inflate_ip(0, min(0, canvas.px(636) - room.height))
        canvas.text("Frenzy Actors", canvas.cut_top(room, 62, gap=0).center, theme.HUGE, theme.YELLOW, "center")
        motto = "Three games in which every piece is an actor on its own thread"
        canvas.text(motto, canvas.cut_top(room, 24, gap=16).center, theme.BODY, theme.MUTED, "center")
        for card, draw in zip(canvas.split(canvas.cut_top(room, 480, gap=14), 1, 1, 1), self._cards(), strict=True):
            canvas.box(card, theme.PANEL, radius=16)
            draw(canvas, canvas.inside(card))
        settings, leave = canvas.split(canvas.cut_top(room, theme.BUTTON_HEIGHT), 4, 1)
        self._desk.settings_row(canvas, controls, settings)
        controls.button(canvas, leave, "Quit", self.leave, ("q",))
        if controls.refusal is not None:
            canvas.tag(controls.refusal, (room.centerx, settings.top - canvas.px(70)), theme.YELLOW, theme.BODY)

    def _cards(self) -> Sequence[Callable[[Canvas, Rect], None]]:
        return self._draw_frenzy, self._draw_color_wars, self._draw_cats

    def _draw_frenzy(self, canvas: Canvas, room: Rect) -> None:
        saves, side = self._desk.saves, canvas.px(58)
        settings = saves.settings
        size = min(frenzy_rules.LARGEST, max(frenzy_rules.SMALLEST, settings.size))
        motion = settings.motion if settings.motion in _MOTIONS else _MOTIONS[0]
        game = Frenzy(frenzy_rules.Options(size, settings.rush, motion))  # type: ignore[arg-type]
        pictures = [body(kind, side) for kind in (None, *frenzy_rules.MOTIONS)]
        self._head(canvas, room, game, "1", pictures, "Eat as many enemies as you can before one eats you.")
        sizes = (frenzy_rules.SMALLEST, frenzy_rules.LARGEST, "Boards go from 7 to 30")
        self._stepper(canvas, room, f"{size} by {size}", size, sizes, ("-", "+"), lambda size: saves.set(size=size))
        following = _MOTIONS[(_MOTIONS.index(motion) + 1) % len(_MOTIONS)]
        button = partial(self.controls.button, canvas)
        button(
            self._row(canvas, room),
            f"Motion: {motion}",
            lambda: saves.set(motion=following),
            ("o",),
            name="Motion",
        )
        button(
            self._row(canvas, room),
            "Rush",
            lambda: saves.set(rush=not settings.rush),
            ("r",),
            checked=settings.rush,
        )
        self._record(canvas, room, f"Best with these options: {saves.best(game.score_key)}")

    def _draw_color_wars(self, canvas: Canvas, room: Rect) -> None:
        game = ColorWars(color_wars_rules.Options(self._levels[ColorWars.name]))
        pictures = [token(colour, canvas.px(54)) for colour in HUES]
        self._head(canvas, room, game, "2", pictures, "Place orange, and race two rivals to fill the lines.")
        self._level_stepper(canvas, room, game.name, ("z", "x"))
        self._record(canvas, room, f"Best score: {self._desk.saves.best(game.score_key)}")

    def _draw_cats(self, canvas: Canvas, room: Rect) -> None:
        game = CatsVsMice(built_in(self._levels[CatsVsMice.name]))
        pictures = [art(name, (canvas.px(72),) * 2) for name in ("chef", "single", "basic-1", "helmet-2")]
        self._head(canvas, room, game, "3", pictures, "Place cats to keep waves of mice from the Cheese Feast.")
        self._level_stepper(canvas, room, game.name, ("c", "b"))
        canvas.text(game.options.level.name, self._row(canvas, room).center, theme.BODY, theme.MUTED, "center")
        won = min(cats_rules.LEVELS, self._desk.saves.unlocked(game.name) - 1)
        self._record(canvas, room, f"Levels won: {won} of {cats_rules.LEVELS}")

    def _head(self, canvas: Canvas, room: Rect, game: Arcade, key: str, pictures: Sequence[Surface], text: str) -> None:
        row = canvas.cut_top(room, 84)
        for index, picture in enumerate(pictures):
            canvas.put(picture, (row.centerx + (index - (len(pictures) - 1) / 2) * canvas.px(70), row.centery))
        canvas.text(game.title, canvas.cut_top(room, 36).center, 28, anchor="center")
        canvas.paragraph(text, canvas.cut_top(room, 56), theme.BODY, centred=True)
        room.height -= canvas.px(46)
        play = Rect(room.bottomleft, (room.width, canvas.px(46)))
        choose = partial(setattr, self, "_chosen", game)
        self.controls.button(canvas, play, "Play", choose, (key,), primary=True, size=theme.LARGE, name=game.title)

    def _row(self, canvas: Canvas, room: Rect) -> Rect:
        return canvas.cut_top(room, theme.BUTTON_HEIGHT)

    def _record(self, canvas: Canvas, room: Rect, text: str) -> None:
        canvas.text(text, (room.centerx, room.bottom - canvas.px(26)), theme.BODY, theme.YELLOW, "center")

    def _level_stepper(self, canvas: Canvas, room: Rect, name: str, keys: tuple[str, str]) -> None:
        level, opened = self._levels[name], min(_LAST_LEVELS[name], self._desk.saves.unlocked(name))
        bounds = (
            1,
            opened,
            "Win a level to open the next" if opened < _LAST_LEVELS[name] else "There are no more",
        )
        self._stepper(canvas, room, f"Level {level}", level, bounds, keys, partial(self._levels.__setitem__, name))

    def _stepper(
        self,
        canvas: Canvas,
        room: Rect,
        text: str,
        value: int,
        bounds: tuple[int, int, str],
        keys: tuple[str, str],
        change: Callable[[int], None],
    ) -> None:
        less, middle, more = canvas.split(self._row(canvas, room), 1, 1.8, 1)
        canvas.text(text, middle.center, theme.LARGE, anchor="center")
        for rect, label, key, wanted in ((less, "<", keys[0], value - 1), (more, ">", keys[1], value + 1)):
            objection = None if bounds[0] <= wanted <= bounds[1] else bounds[2]
            presses = (key, "=") if key == "+" else (key,)
            self.controls.button(canvas, rect, label, partial(change, wanted), presses, objection, name=f"step {key}")


_LAST_LEVELS = {ColorWars.name: color_wars_rules.HIGHEST_LEVEL, CatsVsMice.name: cats_rules.LEVELS}
