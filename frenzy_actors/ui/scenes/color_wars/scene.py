"""Color Wars' window: the field, beside the shares and what to do next."""

from collections.abc import Iterator
from functools import partial

from pygame import Rect

from ....games.board import Cell, Restart
from ....games.color_wars.game import ColorWars
from ....games.color_wars.messages import ColorWarsSnapshot, NewRivals, NextLevel, Place, Reveal
from ....games.color_wars.rules import LAST_LEVEL, snap
from ... import theme
from ...scene import Frame, Scene
from ...sounds import Sound
from ...tiles import Tiles
from ...widgets import ARROWS, ENTER, Position
from .field import HUES, LARGEST_CELL, draw_field, lines_of, token, token_side


class ColorWarsScene(Scene[ColorWarsSnapshot]):
    design = (1060, 700)
    hint = "Click a grey cell, or pick one with the arrows and press Enter."
    how_to_play = (
        "Place orange once, on any grey cell. All three colours then flow along the lines at the same speed, "
        "and each cell goes to the nearest start. Orange gets a contested cell, but needs strictly more cells "
        "than each rival to win. Cut the rivals off from the junctions!"
    )
    keys = (
        ("Click", "Place orange"),
        ("Arrows, Enter", "Pick a cell, and place orange on it"),
        ("R", "Retry with the same rivals"),
        ("N", "Next level after a win, new rivals after a loss"),
        ("S", "Show the map, after a loss"),
    )

    def __init__(self, game: ColorWars) -> None:
        super().__init__()
        self.tiles = Tiles(Rect(), 1, 1)
        self._welcoming = True
        self._cursor: Cell | None = None
        self._pointer: Position | None = None

    def draw(self, frame: Frame, snapshot: ColorWarsSnapshot) -> None:
        canvas = frame.canvas
        field, panel = canvas.split(canvas.column(1400), 2.8, 1)
        canvas.box(field, theme.PANEL)
        canvas.box(panel, theme.PANEL)
        if snapshot.rows:
            size = (len(snapshot.rows[0]), len(snapshot.rows))
            self.tiles = Tiles(canvas.inside(field, 24), *size, canvas.px(LARGEST_CELL))
            draw_field(frame, self.tiles, snapshot)
            starts = {colour: snapshot.start(colour) for colour in HUES}
            self.spots = {colour: self.tiles.cell_rect(cell) for colour, cell in starts.items() if cell}
        self._welcoming &= frame.live and snapshot.phase in ("preparing", "choosing")
        if snapshot.phase == "choosing" and not self._welcoming:
            self._aim(frame, field, snapshot)
        self._draw_panel(frame, canvas.inside(panel), snapshot)
        if snapshot.paused:
            frame.paused_veil(field)
        if self._welcoming:
            self._draw_welcome(frame, field)
        elif snapshot.phase == "won" and snapshot.level == LAST_LEVEL and frame.live:
            self._draw_victory(frame, field, snapshot)

    def sounds(self, before: ColorWarsSnapshot, after: ColorWarsSnapshot) -> Iterator[Sound]:
        yield from super().sounds(before, after)
        if after.phase == "racing" and before.phase != "racing":
            yield "place"

    def _aim(self, frame: Frame, field: Rect, snapshot: ColorWarsSnapshot) -> None:
        controls, tiles, lines = frame.controls, self.tiles, lines_of(snapshot.rows)
        if controls.pointer != self._pointer:
            self._pointer = controls.pointer
            self._cursor = controls.pointer and snap(tiles.cell_at(controls.pointer), lines)

        def steer(across: int, down: int) -> None:
            x, y = self._cursor or (len(snapshot.rows[0]) // 2 - across, len(snapshot.rows) // 2 - down)
            ahead = [cell for cell in lines if (cell[0] - x) * across + (cell[1] - y) * down > 0]
            self._cursor = min(ahead, key=lambda cell: abs(cell[0] - x) + abs(cell[1] - y), default=self._cursor)

        def place() -> None:
            if self._cursor is None:
                controls.refuse("Pick a cell with the arrows first")
            else:
                frame.send(Place(self._cursor))

        for key, step in ARROWS.items():
            controls.key((key,), partial(steer, *step), repeats=True)
        controls.key(ENTER, place)
        controls.area(field, lambda position: frame.send(Place(tiles.cell_at(position))))
        if self._cursor in lines and self._cursor is not None and frame.live:
            frame.canvas.put(
                token("orange", token_side(frame, tiles)), tiles.cell_rect(self._cursor).center, alpha=0.75
            )

    def _draw_panel(self, frame: Frame, room: Rect, snapshot: ColorWarsSnapshot) -> None:
        canvas = frame.canvas
        level = "Your board" if snapshot.level is None else f"Level {snapshot.level}"
        canvas.text(level, canvas.cut_top(room, 36, gap=2).midleft, theme.TITLE, width=room.width)
        row = canvas.cut_top(room, 24, gap=16)
        canvas.text(f"Score {snapshot.score}", row.midleft, theme.LARGE, theme.YELLOW)
        if frame.live and snapshot.level is not None:
            canvas.text(f"Best {frame.best}", row.midright, theme.SMALL, theme.MUTED, "midright")
        total = len(lines_of(snapshot.rows)) or 1
        for colour, hue in HUES.items():
            row, count = canvas.cut_top(room, 22, gap=4), snapshot.count(colour)
            mark = canvas.put(token(colour, row.height), row.midleft, "midleft")
            canvas.text("You" if colour == "orange" else colour.title(), (mark.right + canvas.px(8), row.centery))
            canvas.text(f"{count}  ({100 * count // total}%)", row.midright, anchor="midright")
            canvas.bar(canvas.cut_top(room, 12, gap=12), count / total, hue)
        heading, tone, advice = _verdict(snapshot)
        canvas.text(heading, canvas.cut_top(room, 44, gap=0).midleft, 26, tone)
        canvas.paragraph(advice, canvas.cut_top(room, 104), 15)
        self._draw_buttons(frame, room, snapshot)

    def _draw_buttons(self, frame: Frame, room: Rect, snapshot: ColorWarsSnapshot) -> None:
        canvas, phase = frame.canvas, snapshot.phase
        room.top = room.bottom - canvas.px(4 * (theme.BUTTON_HEIGHT + theme.GAP) + 12)
        first, second, third, last = (canvas.cut_top(room, theme.BUTTON_HEIGHT) for _ in range(4))
        button = partial(frame.controls.button, canvas)
        if phase == "won" and snapshot.level is not None:
            button(second, "Next level", frame.sends(NextLevel()), ("n", *ENTER), primary=True)
        elif phase == "lost":
            shown = "The map is on show" if snapshot.prospects else None
            button(first, "Show the map", frame.sends(Reveal()), ("s",), shown)
            button(second, "New rivals", frame.sends(NewRivals()), ("n",))
        early = None if phase in ("racing", "won", "lost") else "Place orange first"
        button(
            third,
            "Retry",
            frame.sends(Restart()),
            ("r", *ENTER * (phase == "lost")),
            early,
            primary=phase == "lost",
        )
        pause, leave = canvas.split(last, 1.3, 1)
        frame.pause_box(pause, snapshot.paused)
        frame.quit_button(leave)
        seed_at = (last.centerx, last.bottom + canvas.px(16))
        canvas.text(f"Seed {frame.seed}", seed_at, theme.SMALL, theme.MUTED, "center", last.width)

    def _draw_welcome(self, frame: Frame, field: Rect) -> None:
        canvas = frame.canvas
        room = frame.curtain(field, "Color Wars", theme.ORANGE, 330)
        row = canvas.cut_top(room, 40)
        for index, colour in enumerate(HUES):
            canvas.put(token(colour, row.height), (row.centerx + (index - 1) * canvas.px(56), row.centery))
        canvas.paragraph(self.how_to_play, canvas.cut_top(room, 130), theme.BODY, theme.TEXT, centred=True)
        frame.go_button(room, "Play", lambda: setattr(self, "_welcoming", False))

    def _draw_victory(self, frame: Frame, field: Rect, snapshot: ColorWarsSnapshot) -> None:
        room = frame.curtain(field, "Victory!", theme.YELLOW, 240)
        text = f"You have won level {LAST_LEVEL}, with a score of {snapshot.score}. The levels go on without end."
        frame.canvas.paragraph(text, frame.canvas.cut_top(room, 80), theme.LARGE, theme.TEXT, centred=True)
        frame.go_button(room, "Play on", frame.sends(NextLevel()))


def _verdict(snapshot: ColorWarsSnapshot) -> tuple[str, str, str]:
    """A heading, its colour, and a line of advice."""
    key = "Stars would win, and brighter cells take more. This level now scores nothing."
    match snapshot.phase:
        case "preparing":
            return "One moment", theme.MUTED, "The level is being laid out."
        case "choosing":
            advice = "Place orange where it will reach more cells first than either rival."
            return "Your move", theme.ORANGE, key if snapshot.prospects else advice
        case "racing":
            return "Racing", theme.TEXT, "Each cell goes to the nearest start."
        case "won":
            return (
                "You win!",
                theme.GREEN,
                f"+{snapshot.points} points." if snapshot.points else "No points this time.",
            )
        case "lost":
            tie = snapshot.count("orange") == max(snapshot.count("blue"), snapshot.count("pink"))
            advice = "Try again, or see how each cell would have done. After the map, the level scores nothing."
            return "A tie loses" if tie else "You lose", theme.RED, key if snapshot.prospects else advice
