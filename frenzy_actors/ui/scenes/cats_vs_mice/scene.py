"""The window of Cats vs. Mice: the purse, the cards and the progress bar, above the kitchen."""

from collections.abc import Iterator
from functools import partial

from pygame import Rect

from ....games.board import Cell, Restart
from ....games.cats_vs_mice import rules
from ....games.cats_vs_mice.game import CatsVsMice
from ....games.cats_vs_mice.level_file import built_in
from ....games.cats_vs_mice.messages import Begin, Cage, CatsSnapshot, Collect, Place, ToggleSpeed
from ... import theme
from ...canvas import art
from ...scene import Frame, Scene
from ...sounds import Sound
from ...widgets import ARROWS, ENTER, Position
from .kitchen import Kitchen

CAGE = "cage"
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
    design = (1140, 740)
    hint = "Pick a card and then a tile. Click cheese to collect it."
    how_to_play = (
        "Keep the mice from the Cheese Feast. Chefs make the cheese that buys cats, so begin with one or two. "
        "Throwers guard their own row. A Sleepy Cat hits a whole pack at once. Each row's vacuum saves you "
        "a single time. Cats and mice fade as they are hurt."
    )
    keys = (
        ("1 to 5, C", "Pick a card, or the cage; Esc puts it back"),
        ("Arrows, Enter", "Pick a tile, and act on it"),
        ("E", "Collect all the cheese"),
        ("D, R", "Double speed, and restart"),
    )

    def __init__(self, game: CatsVsMice) -> None:
        super().__init__()
        self._options = game.options
        self._waves = game.options.level.waves()
        self.kitchen = Kitchen(Rect())
        self._header: object = None
        self._holding: str | None = None
        self._cursor: Cell | None = None
        self._pointer: Position | None = None

    def draw(self, frame: Frame, snapshot: CatsSnapshot) -> None:
        canvas = frame.canvas
        room = canvas.column(1300)
        purse, *cards, cage, progress = canvas.split(
            canvas.cut_top(room, 112), 0.85, *[1.3] * len(rules.CATS), 0.7, 1.6
        )
        self._draw_purse(frame, purse, snapshot)
        for number, (kind, card) in enumerate(zip(rules.CATS, cards, strict=True), 1):
            self._draw_card(frame, card, kind, str(number), snapshot)
        self._draw_cage(frame, cage)
        self._draw_progress(frame, progress, snapshot)
        self._draw_buttons(frame, canvas.cut_top(room, theme.BUTTON_HEIGHT), snapshot)
        kitchen = self.kitchen = Kitchen(room)
        self._header = _header_of(snapshot)
        self._draw_kitchen(frame, snapshot)
        if snapshot.paused:
            frame.paused_veil(kitchen.rect)
        if frame.live and snapshot.waiting:
            self._draw_start(frame)
        elif snapshot.status != "running":
            self._draw_end(frame, snapshot)

    def under_way(self, snapshot: CatsSnapshot) -> bool:
        return snapshot.status == "running" and not snapshot.waiting

    def touch_up(self, frame: Frame, snapshot: CatsSnapshot) -> bool:
        """The kitchen alone, while nothing above it has changed and no card or name lies over it."""
        playing = snapshot.status == "running" and not (snapshot.waiting or snapshot.paused)
        if not playing or self._header != _header_of(snapshot) or self.piece_at(frame.controls.pointer):
            return False
        self._draw_kitchen(frame, snapshot)
        return True

    def _draw_kitchen(self, frame: Frame, snapshot: CatsSnapshot) -> None:
        canvas, kitchen = frame.canvas, self.kitchen
        kitchen.draw(frame, snapshot)
        self.spots = kitchen.spots
        if snapshot.status == "running" and not snapshot.waiting:
            self._take_input(frame, snapshot)
            if not snapshot.paused and (advice := self._advice(snapshot)) is not None:
                with canvas.clipped(kitchen.rect):
                    canvas.tag(advice[0], (kitchen.rect.centerx, kitchen.tiles.rect.top - canvas.px(8)), advice[1], 18)

    def sounds(self, before: CatsSnapshot, after: CatsSnapshot) -> Iterator[Sound]:
        yield from super().sounds(before, after)
        heard = before.flourishes[-1].number if before.flourishes else 0
        yield from (_SOUNDS[each.kind] for each in after.flourishes if each.number > heard and each.kind in _SOUNDS)
        if any(before.beat < wave - WARNING_BEATS <= after.beat for wave in self._waves):
            yield "alarm"

    def _take_input(self, frame: Frame, snapshot: CatsSnapshot) -> None:
        controls, canvas, tiles = frame.controls, frame.canvas, self.kitchen.tiles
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
        controls.key(("escape",), partial(self._pick, None))
        controls.area(tiles.rect, lambda position: self._act(frame, snapshot, tiles.cell_at(position)))
        if self._cursor is not None and frame.live:
            tile = tiles.cell_rect(self._cursor)
            occupied = any(cat.cell == self._cursor for cat in snapshot.cats)
            wrong = self._holding is not None and occupied != (self._holding == CAGE)
            canvas.box(tile, "#ffffff28", "#d03030" if wrong else "#8a5a2b", radius=6)
            if self._holding is not None and not wrong:
                canvas.put(art(self._holding, tile.size), tile.center, alpha=0.55)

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

    def _advice(self, snapshot: CatsSnapshot) -> tuple[str, str] | None:
        kinds = {cat.kind for cat in snapshot.cats}
        if any(-WARNING_BEATS <= snapshot.beat - wave < WARNING_BEATS // 2 for wave in self._waves):
            return "A big wave is coming!", "#ff9d9d"
        if _is_broke(snapshot):
            return "No chef, and too little cheese for one. Press R to restart.", "#ff9d9d"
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

    def _draw_purse(self, frame: Frame, card: Rect, snapshot: CatsSnapshot) -> None:
        canvas = frame.canvas
        canvas.box(card, theme.PANEL)
        canvas.put(art("cheese", (canvas.px(56),) * 2), (card.centerx, card.top + canvas.px(38)))
        at = (card.centerx, card.bottom - canvas.px(24))
        canvas.text(str(snapshot.cheese), at, 26 if snapshot.cheese < 10_000 else 17, theme.YELLOW, "center")

    def _draw_card(self, frame: Frame, card: Rect, name: str, key: str, snapshot: CatsSnapshot) -> None:
        canvas, kind = frame.canvas, rules.CATS[name]
        dear = (
            f"{kind.title} costs {kind.price}, and you have {snapshot.cheese}" if kind.price > snapshot.cheese else None
        )
        frame.controls.plate(
            canvas, card, kind.title, partial(self._pick, name), (key,), dear, chosen=self._holding == name
        )
        room = canvas.inside(card, 7)
        top = canvas.cut_top(room, 44, gap=2)
        canvas.put(art(name, (canvas.px(50),) * 2), top.midleft, "midleft", 0.3 if dear else 1)
        canvas.text(f"[{key}]", top.topright, 12, theme.MUTED, "topright")
        price = canvas.text(
            str(kind.price),
            top.bottomright,
            theme.LARGE,
            theme.DISABLED if dear else theme.YELLOW,
            "bottomright",
        )
        canvas.put(art("cheese", (canvas.px(20),) * 2), price.midleft, "midright", 0.3 if dear else 1)
        canvas.text(kind.title, canvas.cut_top(room, 18, gap=1).midleft, 15, theme.DISABLED if dear else theme.TEXT)
        canvas.paragraph(kind.blurb, room, 12, theme.DISABLED if dear else theme.MUTED)

    def _draw_cage(self, frame: Frame, card: Rect) -> None:
        canvas = frame.canvas
        frame.controls.plate(canvas, card, "Cage", partial(self._pick, CAGE), ("c",), chosen=self._holding == CAGE)
        canvas.put(art(CAGE, (canvas.px(54),) * 2), (card.centerx, card.top + canvas.px(36)))
        canvas.text("Cage", (card.centerx, card.bottom - canvas.px(36)), 15, anchor="center")
        canvas.text("[C]", (card.centerx, card.bottom - canvas.px(16)), 12, theme.MUTED, "center")

    def _draw_progress(self, frame: Frame, card: Rect, snapshot: CatsSnapshot) -> None:
        canvas, options = frame.canvas, self._options
        canvas.box(card, theme.PANEL)
        room, total = canvas.inside(card, 12), len(options.level.mice)
        which = f"Level {options.number}" if options.number else "Your level"
        canvas.text(
            f"{which}, seed {frame.seed}",
            canvas.cut_top(room, 14, gap=4).midleft,
            12,
            theme.MUTED,
            width=room.width,
        )
        canvas.text(options.level.name, canvas.cut_top(room, 22).midleft, 18, width=room.width)
        canvas.bar(canvas.cut_top(room, 14), snapshot.beaten / total, theme.GREEN)
        canvas.text(
            f"{snapshot.beaten} of {total} mice beaten",
            room.midleft,
            theme.SMALL,
            theme.MUTED,
            width=room.width,
        )

    def _draw_buttons(self, frame: Frame, row: Rect, snapshot: CatsSnapshot) -> None:
        button = partial(frame.controls.button, frame.canvas)
        collect, pause, speed, restart, leave = frame.canvas.split(row, 1.2, 1, 1.2, 1, 1)
        nothing = None if snapshot.piles else "There is no cheese on the floor"
        button(collect, "Collect cheese", frame.sends(Collect()), ("e",), nothing)
        frame.pause_box(pause, snapshot.paused)
        button(speed, "Double speed", frame.sends(ToggleSpeed()), ("d",), checked=snapshot.double_speed)
        button(
            restart,
            "Restart",
            partial(self._restart, frame),
            ("r",),
            primary=_is_broke(snapshot),
            asks=frame.asks("Restart this level?"),
        )
        frame.quit_button(leave)

    def _restart(self, frame: Frame) -> None:
        self._holding = None
        frame.send(Restart())

    def _draw_start(self, frame: Frame) -> None:
        canvas = frame.canvas
        self.spots = {}
        room = frame.curtain(self.kitchen.rect, "Cats vs. Mice", theme.YELLOW, 350)
        kinds = dict.fromkeys(entry.kind for entry in self._options.level.mice)
        cast = ["chef", "single", *(f"{kind}-1" for kind in kinds)]
        row = canvas.cut_top(room, 76)
        for index, name in enumerate(cast):
            canvas.put(
                art(name, (row.height,) * 2),
                (row.centerx + (index - (len(cast) - 1) / 2) * row.height, row.centery),
            )
        canvas.paragraph(self.how_to_play, canvas.cut_top(room, 110), theme.BODY, theme.TEXT, centred=True)
        frame.go_button(room, "Start", frame.sends(Begin()))

    def _draw_end(self, frame: Frame, snapshot: CatsSnapshot) -> None:
        canvas, number, won = frame.canvas, self._options.number, snapshot.status == "won"
        heading, tone = ("The feast is safe!", theme.GREEN) if won else ("The mice got the feast!", theme.RED)
        if not frame.live:
            canvas.tag(heading, self.kitchen.tiles.rect.midtop, tone, theme.LARGE)
            return
        self.spots = {}
        room = frame.curtain(self.kitchen.rect, heading, tone, 300)
        row = canvas.cut_top(room, 96)
        canvas.put(art("chef-act" if won else "basic-bite", (row.height,) * 2), row.center)
        words = f"{snapshot.beaten} of {len(self._options.level.mice)} mice beaten."
        words += " That was the last level." * (won and number == rules.LEVELS)
        canvas.text(words, canvas.cut_top(room, 30).center, theme.LARGE, anchor="center")
        if won and number and number < rules.LEVELS:
            frame.go_button(room, "Next level", lambda: frame.switch(CatsVsMice(built_in(number + 1))))
        else:
            frame.go_button(room, "Play again", partial(self._restart, frame))


def _header_of(snapshot: CatsSnapshot) -> object:
    """All that the part above the kitchen shows of a snapshot."""
    flags = (snapshot.waiting, snapshot.paused, snapshot.double_speed, bool(snapshot.piles), _is_broke(snapshot))
    return snapshot.status, snapshot.cheese, snapshot.beaten, flags


def _is_broke(snapshot: CatsSnapshot) -> bool:
    cheese = snapshot.cheese + sum(amount for _, amount in snapshot.piles)
    return cheese < rules.CATS["chef"].price and all(cat.kind != "chef" for cat in snapshot.cats)
