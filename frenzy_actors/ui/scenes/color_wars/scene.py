"""Color Wars' window: the field, beside the shares and what to do next."""

from collections.abc import Iterator, Sequence
from functools import partial

from pygame import Rect, Surface

from ....actors.messages import Message
from ....games.color_wars.game import ColorWars
from ....games.color_wars.messages import ColorWarsSnapshot, Hint, NewRivals, NextLevel, Place, Reveal
from ....games.color_wars.rules import COLOURS, LAST_LEVEL, snap
from ....games.kit.board import Cell, Restart
from ...audio.sounds import Sound
from ...kit import theme
from ...kit.widgets import ARROWS, ENTER, Position
from ...store.ledger import Ledger
from ..kit.results import CELEBRATION_SECONDS, award_stars, confetti, draw_stars
from ..kit.scene import Culprit, Frame, Scene
from ..kit.tiles import Tiles
from .backdrops import backdrop_of
from .field import HUES, LARGEST_CELL, draw_field, draw_shimmer, lines_of, token, token_side

#: How long a win shows on the field before its card comes up.
CARD_AFTER_SECONDS = 0.6


class ColorWarsScene(Scene[ColorWarsSnapshot]):
    linger_seconds = CELEBRATION_SECONDS + 0.2
    hint = "Click a grey cell, or pick one with the arrows and press Enter."
    how_to_play = (
        "Place orange once, on any grey cell. All three colours then flow along the lines at the same speed, "
        "and each cell goes to the nearest start. Orange gets a contested cell, but needs strictly more cells "
        "than each rival to win. Cut the rivals off from the junctions!"
    )
    keys: Sequence[tuple[str, str]] = (
        ("Click", "Place orange"),
        ("Arrows, Enter", "Pick a cell, and place orange on it"),
        ("R", "Retry with the same rivals. A better win earns the difference"),
        ("N", "Next level after a win, new rivals after a loss"),
        ("A", "A hint, which costs a star"),
        ("S", "Show the map, after a loss"),
    )
    pad = "The cross picks a cell and A places; Y is a hint and B the pause menu"
    last_seconds = 2.5
    rewind_seconds = 0.0

    def __init__(self, game: ColorWars) -> None:
        super().__init__()
        self.tiles = Tiles(Rect(), 1, 1)
        self._ground = Rect()
        self._title = game.title
        self._welcoming = True
        self._cursor: Cell | None = None
        self._pointer: Position | None = None

    def draw(self, frame: Frame, snapshot: ColorWarsSnapshot) -> None:
        canvas = frame.canvas
        field, panel = canvas.split(canvas.column(1400), 2.7, 1)
        canvas.box(field, theme.PANEL)
        canvas.box(panel, theme.PANEL)
        if snapshot.rows:
            size = (len(snapshot.rows[0]), len(snapshot.rows))
            self.tiles = Tiles(canvas.inside(field, 18), *size, canvas.px(LARGEST_CELL))
            self._ground = field
            self._draw_field(frame, snapshot)
            canvas.round_off(field, theme.BACKGROUND)
            starts = {colour: snapshot.start(colour) for colour in HUES}
            self.spots = {colour: self.tiles.cell_rect(cell) for colour, cell in starts.items() if cell}
        self._welcoming &= _is_newcomer(frame) and snapshot.phase in ("preparing", "choosing")
        if snapshot.phase == "choosing" and not self._welcoming:
            self._aim(frame, field, snapshot)
        self._draw_panel(frame, canvas.inside(panel, 14), snapshot)
        if snapshot.paused:
            frame.paused_veil(field)
        if self._welcoming:
            self.spots = {}
            self._draw_welcome(frame, field)
        elif snapshot.phase == "won" and frame.ledger is not None:
            self._celebrate(frame, field, snapshot, frame.ledger)

    def under_way(self, snapshot: ColorWarsSnapshot) -> bool:
        return snapshot.status == "running" and not self._welcoming

    def culprit(self, snapshot: ColorWarsSnapshot) -> Culprit | None:
        if snapshot.phase != "lost":
            return None
        winner = max(reversed(COLOURS[1:]), key=snapshot.count)
        lead = snapshot.count(winner) - snapshot.count("orange")
        result = f"beat you by {lead}" if lead else "tied with you"
        return Culprit(winner, f"{winner.title()} {result}", "orange")

    def is_in_time(self, snapshot: ColorWarsSnapshot) -> bool:
        return snapshot.phase == "choosing"

    def _draw_field(self, frame: Frame, snapshot: ColorWarsSnapshot) -> None:
        draw_field(frame, self._ground, self.tiles, snapshot)
        if snapshot.phase == "won":
            draw_shimmer(frame, self.tiles, snapshot)

    # What a click does while choosing

    def _order(self, cell: Cell, snapshot: ColorWarsSnapshot) -> Message:
        return Place(cell)

    def _tool(self, side: int, snapshot: ColorWarsSnapshot) -> Surface:
        return token("orange", side)

    def _prompt(self, snapshot: ColorWarsSnapshot) -> tuple[str, str]:
        return "Your move", "Place orange where it will reach more cells first than either rival."

    def sounds(self, before: ColorWarsSnapshot, after: ColorWarsSnapshot) -> Iterator[Sound]:
        yield from super().sounds(before, after)
        if after.phase == "racing" and before.phase != "racing":
            yield "place"

    def _aim(self, frame: Frame, field: Rect, snapshot: ColorWarsSnapshot) -> None:
        controls = frame.controls
        tiles = self.tiles
        lines = lines_of(snapshot.rows)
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
                frame.send(self._order(self._cursor, snapshot))

        for key, step in ARROWS.items():
            controls.key((key,), partial(steer, *step), repeats=True)
        controls.key(ENTER, place)
        controls.area(field, lambda position: frame.send(self._order(tiles.cell_at(position), snapshot)))
        if self._cursor in lines and self._cursor is not None and frame.live:
            frame.canvas.put(
                self._tool(token_side(frame, tiles), snapshot), tiles.cell_rect(self._cursor).center, alpha=0.8
            )

    def _draw_panel(self, frame: Frame, room: Rect, snapshot: ColorWarsSnapshot) -> None:
        canvas = frame.canvas
        ledger = frame.ledger
        row = canvas.cut_top(room, 28, gap=0)
        title = canvas.text("Your board" if snapshot.level is None else f"Level {snapshot.level}", row.midleft, 26)
        if ledger is not None and row.right - title.right > canvas.px(76):
            rating = ledger.ratings.get(snapshot.level or 1)
            draw_stars(canvas, (row.right - canvas.px(35), row.centery), rating.stars if rating else 0, canvas.px(22))
        canvas.text(backdrop_of(snapshot.level).name, canvas.cut_top(room, 18, gap=2).midleft, 14, theme.MUTED)
        row = canvas.cut_top(room, 24, gap=6)
        canvas.text(
            f"Score {_score(frame, snapshot):,}",
            row.midleft,
            theme.LARGE,
            theme.YELLOW,
        )
        if frame.live and snapshot.level is not None:
            canvas.text(f"Best {frame.best:,}", row.midright, theme.SMALL, theme.MUTED, "midright")
        total = len(lines_of(snapshot.rows)) or 1
        for colour, hue in HUES.items():
            row = canvas.cut_top(room, 20, gap=3)
            count = snapshot.count(colour)
            mark = canvas.put(token(colour, row.height), row.midleft, "midleft")
            canvas.text("You" if colour == "orange" else colour.title(), (mark.right + canvas.px(8), row.centery))
            canvas.text(f"{count}  ({100 * count // total}%)", row.midright, anchor="midright")
            canvas.bar(canvas.cut_top(room, 9, gap=6), count / total, hue)
        heading, tone, advice = self._verdict(snapshot, ledger)
        canvas.text(heading, canvas.cut_top(room, 32, gap=0).midleft, 24, tone)
        canvas.paragraph(advice, room, 15)
        self._draw_buttons(frame, room, snapshot)

    def _draw_buttons(self, frame: Frame, room: Rect, snapshot: ColorWarsSnapshot) -> None:
        canvas = frame.canvas
        phase = snapshot.phase
        seed = frame.seed if snapshot.seed is None else snapshot.seed
        dealt = f"Seed {seed}" + (", new rivals" if snapshot.new_rivals else "")
        canvas.text(dealt, canvas.cut_bottom(room, 12, 8).center, theme.SMALL, theme.MUTED, "center", room.width)
        last, third, second, first, top = (canvas.cut_bottom(room, 31, 6) for _ in range(5))
        self._draw_choices(frame, first, snapshot)
        button = partial(frame.controls.button, canvas)
        if phase == "choosing":
            given = "The hint is on show" if snapshot.hint else None
            button(second, "Hint, for a star", frame.sends(Hint()), ("a", "pad y"), given)
        elif phase in ("won", "lost"):
            frame.replay_buttons(
                top if phase == "lost" else first, lost=phase == "lost", size=14 if phase == "lost" else 16
            )
        if phase == "won" and snapshot.level is not None:
            button(second, "Next level", frame.sends(NextLevel()), ("n", *ENTER), primary=True)
        elif phase == "lost":
            shown = "The map is on show" if snapshot.prospects else None
            button(first, "Show the map", frame.sends(Reveal()), ("s",), shown)
            button(second, "New rivals", frame.sends(NewRivals()), ("n",))
        early = None if phase in ("racing", "won", "lost") or snapshot.cut else "Place orange first"
        keys = ("r", *ENTER) if phase == "lost" else ("r",)
        asks = "Stop this race, and retry?" if phase == "racing" else None
        button(third, "Retry", frame.sends(Restart()), keys, early, primary=phase == "lost", asks=asks)
        pause, leave = canvas.split(last, 1.3, 1)
        frame.pause_box(pause, snapshot.paused)
        frame.quit_button(leave)

    def _draw_choices(self, frame: Frame, row: Rect, snapshot: ColorWarsSnapshot) -> None:
        """Any buttons that the mode has for before the race."""

    def _draw_welcome(self, frame: Frame, field: Rect) -> None:
        canvas = frame.canvas
        room = frame.curtain(field, self._title, theme.ORANGE, 300)
        row = canvas.cut_top(room, 40)
        canvas.in_a_row([token(colour, row.height) for colour in HUES], row.center, canvas.px(56))
        canvas.paragraph(self.how_to_play, canvas.cut_top(room, 90), theme.BODY, theme.TEXT, centred=True)
        frame.go_button(room, "Play", lambda: setattr(self, "_welcoming", False))

    def _celebrate(self, frame: Frame, field: Rect, snapshot: ColorWarsSnapshot, ledger: Ledger) -> None:
        canvas = frame.canvas
        since = snapshot.round_at + CARD_AFTER_SECONDS
        victory = snapshot.level == LAST_LEVEL
        confetti(frame, field, snapshot.round_at)
        # The card goes again, since whoever wants more stars must study the field.
        if since <= frame.now and (victory or frame.now < snapshot.round_at + CELEBRATION_SECONDS):
            self.spots = {}
            room = canvas.dialog(field, 440, 296 if victory else 228, theme.YELLOW)
            stars = 0 if snapshot.unranked or not ledger.ranked else snapshot.stars
            heading = "Victory!" if victory else ("You win!", "You win!", "Well placed!", "Brilliant!")[stars]
            canvas.text(heading, canvas.cut_top(room, 38, gap=6).center, theme.TITLE, theme.YELLOW, "center")
            award_stars(frame, canvas.cut_top(room, 66, gap=12), stars, since)
            canvas.text(_cells_won(snapshot), canvas.cut_top(room, 26, gap=4).center, theme.LARGE, anchor="center")
            earned = _earnings(snapshot, ledger)
            tone = theme.GREEN if ledger.gained else theme.MUTED
            canvas.text(earned, canvas.cut_top(room, 26, gap=14).center, 18, tone, "center")
            if victory:
                text = f"Level {LAST_LEVEL} is won, with a score of {_score(frame, snapshot):,}. The levels go on."
                canvas.paragraph(text, room, 18, theme.TEXT, centred=True)

    def _verdict(self, snapshot: ColorWarsSnapshot, ledger: Ledger | None) -> tuple[str, str, str]:
        """A heading, its colour, and a line of advice."""
        after = " after the marked cut" if snapshot.best_cut else ""
        key = f"Stars mark the wins{after}, gold the best. Paler cells take more. This level now earns nothing."
        match snapshot.phase:
            case "preparing":
                return "One moment", theme.MUTED, "The level is being laid out."
            case "choosing":
                heading, advice = self._prompt(snapshot)
                if snapshot.hint:
                    advice = f"The best start{after} is on one of the bright cells. A win now earns one star less."
                return heading, theme.ORANGE, key if snapshot.prospects else advice
            case "racing":
                return "Racing", theme.TEXT, "Each cell goes to the nearest start."
            case "won":
                lines = [_cells_won(snapshot)] + ([] if ledger is None else [_earnings(snapshot, ledger)])
                if (
                    ledger
                    and ledger.ranked
                    and not snapshot.unranked
                    and snapshot.count("orange") < snapshot.best_cells
                ):
                    lines.append("A better retry earns the difference")
                return "You win!", theme.GREEN, ".\n".join(lines) + "."
            case "lost":
                tie = snapshot.count("orange") == max(snapshot.count("blue"), snapshot.count("pink"))
                advice = "Try again, or see the map, after which this level earns nothing."
                return "A tie loses" if tie else "You lose", theme.RED, key if snapshot.prospects else advice


def _is_newcomer(frame: Frame) -> bool:
    return frame.ledger is not None and frame.ledger.ranked and not frame.ledger.ratings


def _score(frame: Frame, snapshot: ColorWarsSnapshot) -> int:
    return frame.ledger.points if frame.ledger and frame.ranked else snapshot.score


def _cells_won(snapshot: ColorWarsSnapshot) -> str:
    cells = snapshot.count("orange")
    best = snapshot.best_cells
    return f"{cells} cells, " + ("the best possible" if cells >= best else f"of a possible {best}")


def _earnings(snapshot: ColorWarsSnapshot, ledger: Ledger) -> str:
    if snapshot.unranked:
        return "No stars or points after the map"
    if not ledger.ranked:
        return "Unranked: no stars or points"
    if ledger.rating_before is None:
        return f"+{ledger.gained} points"
    if ledger.gained:
        return f"+{ledger.gained} on your best of {ledger.rating_before.points}"
    return f"Your best of {ledger.rating_before.points} points stands"
