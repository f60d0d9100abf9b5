"""The window of Cats vs. Mice: the purse, the cards and the progress bar, above the kitchen."""

from collections.abc import Iterator
from functools import partial

from pygame import Rect

from ....games.cats_vs_mice import rules
from ....games.cats_vs_mice.endless import Endless
from ....games.cats_vs_mice.game import CatsVsMice
from ....games.cats_vs_mice.messages import Cage, CatsSnapshot, Collect, Place, ToggleSpeed
from ....games.kit.board import Cell
from ...audio.sounds import Sound
from ...kit import theme
from ...kit.canvas import art
from ...kit.widgets import ARROWS, ENTER, Position
from ..kit.results import CELEBRATION_SECONDS
from ..kit.scene import Culprit, Frame, Scene
from .dialogs import draw_introduction, draw_results, draw_start, newcomer
from .header import CAGE, EndlessSchedule, Schedule, draw_header
from .kitchen import Kitchen

WARNING_BEATS = rules.beats(5)

_SOUNDS: dict[str, Sound] = {
    "yarn": "hit",
    "snowball": "hit",
    "bite": "nibble",
    "beaten": "meal",
    "pounce": "meal",
    "collected": "pickup",
    "placed": "place",
    "vacuum": "alarm",
}


class CatsScene(Scene[CatsSnapshot]):
    linger_seconds = CELEBRATION_SECONDS + 0.2
    hint = "Pick a card and then a tile. Click cheese to collect it."
    how_to_play = (
        "Keep the mice from the Cheese Feast. Chefs make the cheese that buys cats, so hire some early. "
        "Throwers guard their own row. A Sleepy Cat hits a whole pack at once. Each row's vacuum saves you "
        "a single time. Cats and mice fade as they are hurt."
    )
    keys = (
        ("1 to 5, C", "Pick a card, or the cage; Esc puts it back"),
        ("Click, or arrows and Enter", "Collect a tile's cheese; otherwise place or cage a cat"),
        ("E", "Collect all the cheese"),
        ("D", "Double speed"),
        ("R", "Restart"),
    )
    pad = "Shoulders pick a card, the cross a tile, and A places; X collects, Y is double speed"
    last_seconds = 3.0
    slow_motion = 0.5
    restarts = True
    rewind_seconds = 25.0

    def __init__(self, game: CatsVsMice) -> None:
        super().__init__()
        self._options = game.options
        self._game = game
        self._schedule = (EndlessSchedule if isinstance(game, Endless) else Schedule)(game.options)
        self.kitchen = Kitchen(Rect())
        self._header: object = None
        self._holding: str | None = None
        self._cursor: Cell | None = None
        self._pointer: Position | None = None

    def draw(self, frame: Frame, snapshot: CatsSnapshot) -> None:
        canvas = frame.canvas
        room = canvas.column(1300)
        progress = self._schedule.progress(snapshot)
        header = canvas.cut_top(room, 102, gap=6)
        self._draw_buttons(frame, canvas.cut_top(room, 30, gap=6), snapshot)
        draw_header(frame, header, snapshot.cheese, progress, self._holding, self._pick)
        room.height += canvas.px(6)
        kitchen = Kitchen(room)
        self.kitchen = kitchen
        self._header = self._header_of(snapshot)
        self._draw_kitchen(frame, snapshot)
        if snapshot.paused:
            frame.paused_veil(kitchen.rect)
        if frame.live and snapshot.waiting:
            self.spots = {}
            draw_start(frame, kitchen.rect, self._game, self.how_to_play)
        elif snapshot.status != "running" and frame.ledger is not None:
            self.spots = {}
            draw_results(frame, frame.ledger, self._game, snapshot)
        elif snapshot.status != "running":
            canvas.tag(f"The level is {snapshot.status}", kitchen.tiles.rect.midtop, theme.YELLOW, theme.LARGE)

    def under_way(self, snapshot: CatsSnapshot) -> bool:
        return snapshot.status == "running" and not snapshot.waiting

    def culprit(self, snapshot: CatsSnapshot) -> Culprit | None:
        feaster = next((mouse for mouse in snapshot.mice if mouse.x <= rules.FEAST), None)
        return Culprit(feaster.name, "This one got through") if feaster else None

    def time_lost(self, before: CatsSnapshot, after: CatsSnapshot) -> float:
        if not all(self.under_way(each) and not each.paused for each in (before, after)) or after.beat < before.beat:
            return 0.0
        return (
            after.at - before.at - (after.beat - before.beat) * rules.BEAT_SECONDS / (2 if before.double_speed else 1)
        )

    def touch_up(self, frame: Frame, snapshot: CatsSnapshot) -> bool:
        """The kitchen alone, while nothing above it has changed and no card lies over it."""
        playing = snapshot.status == "running" and not (snapshot.waiting or snapshot.paused)
        if not playing or self._header != self._header_of(snapshot):
            return False
        self._draw_kitchen(frame, snapshot)
        return True

    def _draw_kitchen(self, frame: Frame, snapshot: CatsSnapshot) -> None:
        canvas = frame.canvas
        kitchen = self.kitchen
        playing = frame.live and self.under_way(snapshot)
        if playing:
            self._take_input(frame, snapshot)
        kitchen.draw(frame, snapshot, self._cursor if playing else None)
        self.spots = kitchen.spots
        if playing and self._cursor is not None and self._holding is not None:
            self._draw_held(frame, kitchen.tiles.cell_rect(self._cursor), self._holding, snapshot)
        if not self.under_way(snapshot):
            return
        with canvas.clipped(kitchen.rect):
            if (kind := newcomer(self._options, snapshot)) is not None:
                draw_introduction(frame, kitchen.wall, kind)
            if not snapshot.paused and (advice := self._advice(snapshot)) is not None:
                below = kitchen.wall.bottom + canvas.px(34) if kind else kitchen.wall.bottom - canvas.px(8)
                canvas.tag(advice[0], (kitchen.rect.centerx, below), advice[1], 18)

    def _draw_held(self, frame: Frame, tile: Rect, held: str, snapshot: CatsSnapshot) -> None:
        """On a small card, since a see-through cat is a hurt one."""
        occupied = any(cat.cell == self._cursor for cat in snapshot.cats)
        if held == CAGE:
            frame.canvas.put(art(CAGE, (tile.width // 2,) * 2), tile.topright, "topright")
        elif not occupied:
            card = tile.scale_by(0.68)
            frame.canvas.box(card, theme.RAISED, theme.TEXT)
            frame.canvas.put(art(held, card.scale_by(0.86).size), tile.center)

    def sounds(self, before: CatsSnapshot, after: CatsSnapshot) -> Iterator[Sound]:
        yield from super().sounds(before, after)
        heard = before.flourishes[-1].number if before.flourishes else 0
        yield from (_SOUNDS[each.kind] for each in after.flourishes if each.number > heard and each.kind in _SOUNDS)
        if any(before.beat < wave - WARNING_BEATS <= after.beat for wave in self._schedule.big_waves(after)):
            yield "alarm"

    def _take_input(self, frame: Frame, snapshot: CatsSnapshot) -> None:
        controls = frame.controls
        tiles = self.kitchen.tiles
        if controls.pointer != self._pointer:
            self._pointer = controls.pointer
            self._cursor = (
                tiles.cell_at(controls.pointer) if controls.pointer and controls.hovering(tiles.rect) else None
            )

        def steer(across: int, down: int) -> None:
            x, y = self._cursor or (-across, 2 - down)
            self._cursor = ((x + across) % rules.COLUMNS, (y + down) % rules.ROWS)

        for key, step in ARROWS.items():
            controls.key((key,), partial(steer, *step), repeats=True)
        controls.key(ENTER, lambda: self._act(frame, snapshot, self._cursor))
        if self._holding is not None:
            controls.key(("escape",), partial(self._pick, None))
        controls.key(("pad previous",), partial(self._pick_along, -1))
        controls.key(("pad next",), partial(self._pick_along, 1))
        controls.area(tiles.rect, lambda position: self._act(frame, snapshot, tiles.cell_at(position)))

    def _act(self, frame: Frame, snapshot: CatsSnapshot, cell: Cell | None) -> None:
        """One click does one thing, and cheese comes first."""
        if cell is None:
            frame.controls.refuse("Pick a tile with the arrows first")
        elif cell in dict(snapshot.piles):
            frame.send(Collect(cell))
        elif self._holding is None:
            frame.controls.refuse("Pick a card first")
        else:
            frame.send(Cage(cell) if self._holding == CAGE else Place(self._holding, cell))
            if any(cat.cell == cell for cat in snapshot.cats) == (self._holding == CAGE):
                self._holding = None

    def _pick(self, what: str | None) -> None:
        self._holding = None if what == self._holding else what

    def _pick_along(self, step: int) -> None:
        cards = (None, *rules.CATS, CAGE)
        self._holding = cards[(cards.index(self._holding) + step) % len(cards)]

    def _advice(self, snapshot: CatsSnapshot) -> tuple[str, str] | None:
        kinds = {cat.kind for cat in snapshot.cats}
        if any(
            -WARNING_BEATS <= snapshot.beat - wave < WARNING_BEATS // 2 for wave in self._schedule.big_waves(snapshot)
        ):
            return "A big wave is coming!", theme.PALE_RED
        if _is_broke(snapshot):
            return "No chef, and too little cheese for one. Press R to restart.", theme.PALE_RED
        if self._options.number != 1:
            return None
        armed = {cat.cell[1] for cat in snapshot.cats if rules.CATS[cat.kind].volley}
        if "chef" not in kinds:
            return "Pick the Chef card, then a tile on the left.", theme.TEXT
        if snapshot.piles and snapshot.beat < rules.beats(45):
            return "Click the cheese to collect it.", theme.TEXT
        if any(mouse.rows[0] not in armed for mouse in snapshot.mice):
            return "A mouse! Put a Single Yarn cat in its row.", theme.TEXT
        return ("More chefs make more cheese.", theme.TEXT) if snapshot.beat < rules.beats(40) else None

    def _draw_buttons(self, frame: Frame, row: Rect, snapshot: CatsSnapshot) -> None:
        button = partial(frame.controls.button, frame.canvas)
        collect, pause, speed, restart, leave = frame.canvas.split(row, 1.2, 1, 1.2, 1, 1)
        nothing = None if snapshot.piles else "There is no cheese on the floor"
        button(collect, "Collect cheese", frame.sends(Collect()), ("e", "pad x"), nothing)
        frame.pause_box(pause, snapshot.paused)
        button(speed, "Double speed", frame.sends(ToggleSpeed()), ("d", "pad y"), checked=snapshot.double_speed)
        button(
            restart,
            "Restart",
            partial(self._restart, frame),
            ("r",),
            primary=_is_broke(snapshot),
            asks=frame.asks("Restart this run?" if isinstance(self._game, Endless) else "Restart this level?"),
        )
        frame.quit_button(leave)

    def _restart(self, frame: Frame) -> None:
        self._holding = None
        frame.again()

    def _header_of(self, snapshot: CatsSnapshot) -> object:
        """All that the part above the kitchen shows of a snapshot."""
        flags = (snapshot.waiting, snapshot.paused, snapshot.double_speed, bool(snapshot.piles), _is_broke(snapshot))
        return snapshot.status, snapshot.cheese, self._schedule.progress(snapshot), flags


def _is_broke(snapshot: CatsSnapshot) -> bool:
    cheese = snapshot.cheese + sum(amount for _, amount in snapshot.piles)
    return cheese < rules.CATS["chef"].price and all(cat.kind != "chef" for cat in snapshot.cats)
