"""The whole picture of a paused run: what just happened, the actors, the source, the chart and the game."""

from collections.abc import Callable

import pygame
from pygame import Rect, Surface

from ...debugger.picture import Picture
from ..kit import theme
from ..kit.canvas import Canvas, lettering
from ..kit.page import prose
from ..kit.widgets import Controls
from ..scenes.kit.scene import AnyScene, Frame
from .chart import draw_chart
from .listing import Listing
from .stage import Hands, Stage

#: A still picture is drawn this long after its moment, when every glide has come to rest.
SETTLED_SECONDS = 1.0
GAME_HEIGHT = 140


class PausedView:
    def __init__(self, scene: AnyScene | None, seed: int = 0, *, glides: bool = True) -> None:
        self.stage = Stage()
        self.glides = glides
        #: The actor whose code is on show, in place of the handler that ran.
        self.picked: str | None = None
        #: Whether the game's own picture takes the place of the actors, and where each of its pieces was drawn.
        self.enlarged = False
        self.spots: dict[str, Rect] = {}
        self.scene = scene
        self.chart = Rect()
        self.no_source = "Click an actor to read its code."
        self._seed = seed
        self._listing = Listing()
        self._game: tuple[object, Surface, dict[str, Rect]] | None = None

    def enlarge(self) -> None:
        self.enlarged = self.scene is not None and not self.enlarged

    def draw(
        self,
        canvas: Canvas,
        controls: Controls,
        room: Rect,
        picture: Picture,
        pick: Callable[[str], object],
        *,
        hands: Hands | None = None,
        go_to: Callable[[int], object] | None = None,
        caption: str | None = None,
        now: float | None = None,
    ) -> None:
        """`caption` stands in for the telling of the latest step, and `now` is given while a replay plays."""
        left, right = canvas.split(room, 1.24, 1)
        has_game = self.scene is not None and picture.snapshot is not None
        news = canvas.cut_top(left, GAME_HEIGHT if has_game and not self.enlarged else 50, gap=6)
        self.stage.tip = []
        if has_game:
            space = left if self.enlarged else Rect(news.topleft, (news.width // 2, news.height))
            used = self._draw_game(canvas, controls, space, picture, pick, now)
            if not self.enlarged:
                news = Rect(used.right + canvas.px(6), news.top, news.right - used.right - canvas.px(6), news.height)
        _draw_news(canvas, news, picture, caption)
        chosen = next((actor for actor in picture.actors if actor.name == self.picked), None)
        if go_to is not None and self.picked == picture.ran:  # following an actor through a replay
            chosen = None
        source = picture.source if chosen is None else chosen.source
        note = self.no_source
        if source is not None:
            note = source.file if chosen is None else f"{chosen.name}'s code"
        self._listing.draw(canvas, controls, canvas.cut_top(right, right.height / canvas.scale * 0.5, 6), source, note)
        self.chart = right
        draw_chart(canvas, controls, right, picture, pick, go_to)
        if not (has_game and self.enlarged):
            self.stage.draw(canvas, controls, left, picture, hands, pick, glides=self.glides and now is None)

    def draw_tip(self, canvas: Canvas, controls: Controls) -> None:
        """The whole of whatever the pointer is on."""
        if self.stage.tip and controls.pointer is not None:
            size = canvas.px(theme.SMALL)
            step = canvas.px(17)
            width = canvas.px(480)
            words = [
                lettering(text, size, theme.MUTED if n else theme.TEXT, width) for n, text in enumerate(self.stage.tip)
            ]
            plate = Rect(0, 0, max(each.width for each in words), step * len(words)).inflate(step, step // 2)
            plate.topleft = (controls.pointer[0] + canvas.px(16), controls.pointer[1] + canvas.px(28))
            plate.clamp_ip(canvas.area)
            canvas.box(plate, theme.BACKGROUND, theme.OUTLINE, radius=7)
            for index, each in enumerate(words):
                canvas.put(each, (plate.left + step // 2, plate.top + step * (index + 0.8)), "midleft")

    def _draw_game(
        self,
        canvas: Canvas,
        controls: Controls,
        space: Rect,
        picture: Picture,
        pick: Callable[[str], object],
        now: float | None,
    ) -> Rect:
        now = picture.now + SETTLED_SECONDS if now is None else now
        key = (picture, now, space.size)
        if self._game is None or self._game[0] != key:
            self._game = (key, *self._field(canvas, space, picture, now))
        _, field, spots = self._game
        if self.enlarged:
            canvas.box(space, theme.PANEL)
        rect = canvas.put(field, space.center) if self.enlarged else canvas.put(field, space.midleft, "midleft")
        canvas.box(rect, "#ffffff00", theme.OUTLINE, radius=3)
        self.spots = {name: spot.move(rect.topleft) for name, spot in spots.items()}

        def piece_at(position: tuple[int, int]) -> str | None:
            return next((name for name, spot in reversed(self.spots.items()) if spot.collidepoint(position)), None)

        controls.area(rect, lambda position: pick(name) if (name := piece_at(position)) else self.enlarge())
        with canvas.clipped(rect):
            for name in {picture.ran, self.picked} & set(self.spots):
                canvas.box(self.spots[name or ""].inflate(6, 6), "#ffffff00", theme.ORANGE, radius=5)
        if controls.pointer is not None and (name := piece_at(controls.pointer)) is not None:
            canvas.tag(name, self.spots[name].midtop)
        return rect

    def _field(self, canvas: Canvas, space: Rect, picture: Picture, now: float) -> tuple[Surface, dict[str, Rect]]:
        """The scene's playing field alone, as large as fits, and its pieces."""
        scene = self.scene
        assert scene is not None
        sheet = Surface([canvas.px(length) for length in scene.design])
        sheet.fill(theme.BACKGROUND)
        whole = Canvas(sheet, sheet.get_rect(), scene.design)
        scene.draw(Frame(whole, Controls(inert=True), now, self._seed, live=False), picture.snapshot)
        field = _field_of(scene).clip(whole.area) or whole.area
        scale = min(space.width / field.width, space.height / field.height)
        spots = {
            name: Rect([round(each * scale) for each in spot.move(-field.left, -field.top)])
            for name, spot in scene.spots.items()
        }
        return pygame.transform.smoothscale_by(sheet.subsurface(field), scale), spots


def _draw_news(canvas: Canvas, panel: Rect, picture: Picture, caption: str | None) -> None:
    row = next((row for row in picture.rows if row.n == picture.current), None)
    colour = theme.TEXT
    text = caption or ""
    if caption is None and picture.broken is not None:
        at = max(picture.broken.rows, default=picture.current)
        colour = theme.RED
        text = picture.broken.text
        if at != picture.current:
            text += f" (at {at:,})"
    elif caption is None and row is not None:
        text = f"{row.to} got {row.text} from {row.sender}"
        if row.sent == row.n:
            text = f"{row.to}: {row.text}"
        elif row.text.startswith("return "):
            text = f"{row.sender} answered {row.to}: {row.text.removeprefix('return ')}"
        elif row.text == "Start":
            text = f"{row.to} started"
        elif row.fate in ("lost", "dropped"):
            text = f"{row.text} from {row.sender} to {row.to} was {row.fate}"
        text += "".join(f"{'; ' if index else ': '}{event}" for index, event in enumerate(row.events))
        text += ", and crashed." if row.fate == "crashed" else "."
    canvas.box(panel, theme.PANEL, theme.RED if colour == theme.RED else None)
    room = panel.inflate(-canvas.px(20), -canvas.px(8))
    prose(canvas, text, room, 15, "#ff9c9c" if colour == theme.RED else colour)


def _field_of(scene: AnyScene) -> Rect:
    """Where a scene drew its playing field, without its scores and buttons."""
    parts = (getattr(scene, name, None) for name in ("grid", "kitchen", "tiles"))
    return next((Rect(part.rect) for part in parts if part is not None), Rect())
