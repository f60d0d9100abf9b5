"""The actors of a paused run: a shelf for each, with its portrait, its fields and a pigeonhole of envelopes."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from pygame import Rect, Surface

from ...core.inspection import Envelope
from ...debugger.picture import Field, Figure, Picture
from ..kit import theme
from ..kit.canvas import Canvas, ease_out, lettering, paint, shape
from ..kit.page import on_click
from ..kit.widgets import Controls, draw_thumb
from .chart import draw_arrow
from .portraits import INK, icon, portrait

FLIGHT_SECONDS = 0.4
LOWEST_SHELF = 56
HIGHEST_SHELF = 120
ENVELOPE_HEIGHT = 42
NARROWEST = 74
WIDEST = 190
SHELVES = ("#f9ead0", "#f0d9ae")
WOOD = "#a9713f"
HOLE = "#c9965c"
FAINT = "#80603f"
ALARM = "#c4281c"
HOLDING = "#17663f"
_PAPERS = {"message": "#fffdf6", "timer": "#dcefff", "step": "#dcfbe6"}


@dataclass(frozen=True)
class Hands:
    """What the viewer can do with the mail."""

    deliver: Callable[[Envelope], object]
    lose: Callable[[Envelope], object]
    #: The digit that delivers each envelope, by its name.
    keys: Mapping[str, str]
    #: The names of the envelopes that the keyboard is on, and that a hint points at.
    selected: str | None = None
    hinted: str | None = None


class Stage:
    def __init__(self) -> None:
        #: Where each envelope and each portrait was last drawn.
        self.envelopes: dict[str, Rect] = {}
        self.portraits: dict[str, Rect] = {}
        #: Lines to show by the pointer.
        self.tip: list[str] = []
        self._picture: Picture | None = None
        self._before: dict[str, tuple[Envelope, Rect]] = {}
        self._top = 0
        self._moved_at = 0.0
        self._selected: str | None = None
        self._crowded: set[str] = set()
        self._leafed: Counter[str] = Counter()

    @property
    def moving(self) -> bool:
        return time.monotonic() < self._moved_at + FLIGHT_SECONDS + 0.1

    def draw(
        self,
        canvas: Canvas,
        controls: Controls,
        panel: Rect,
        picture: Picture,
        hands: Hands | None,
        pick: Callable[[str], object],
        *,
        glides: bool,
    ) -> None:
        canvas.box(panel, WOOD)
        room = canvas.inside(panel, 5)
        actors = picture.actors
        fit = max(1, min(len(actors), room.height // canvas.px(LOWEST_SHELF)))
        self._follow(picture, hands, fit, glides)
        top = max(0, min(self._top, len(actors) - fit))
        self._top = top
        controls.wheel(panel, lambda rows: setattr(self, "_top", top + rows))
        self.envelopes = {}
        self.portraits = {}
        self.tip = []
        shown = actors[top : top + fit]
        holes = []
        margin = canvas.px(16 if any(actor.waits_on for actor in actors) else 4)
        for index, actor in enumerate(shown):
            shelf = Rect(
                room.left, room.top + room.height * index // fit, room.width, room.height // fit - canvas.px(2)
            )
            canvas.box(shelf, SHELVES[index % 2], theme.ORANGE if actor.name == picture.ran else None, radius=7)
            shelf.inflate_ip(0, min(0, canvas.px(HIGHEST_SHELF) - shelf.height))
            who, hole = canvas.split(canvas.inside(shelf, 4), 1.08, 1)
            self._draw_actor(canvas, controls, Rect(who.left + margin, who.top, who.width - margin, who.height), actor)
            controls.area(who, on_click(pick, actor.name))
            canvas.box(hole, HOLE, radius=7)
            holes.append(canvas.inside(hole, 3))
        self._draw_waits(canvas, room, shown)
        keys = hands.keys if hands else {}
        flown = ease_out((time.monotonic() - self._moved_at) / FLIGHT_SECONDS)
        for actor, hole in zip(shown, holes, strict=True):
            places = _places(canvas, hole, self._in_view_first(actor, hands))
            if len(places) < len(actor.mail):
                more = Rect(hole.right - canvas.px(26), hole.top, canvas.px(26), hole.height)
                canvas.text(f"+{len(actor.mail) - len(places)}", more.center, theme.SMALL, INK, "center")
                controls.area(more, on_click(self._leafed.update, {actor.name: len(places)}))
                self._crowded.add(actor.name)
            else:
                self._crowded.discard(actor.name)
            for envelope, rect in places:
                self.envelopes[envelope.name] = rect
                start = self._before[envelope.name][1] if envelope.name in self._before else None
                at = _toward(start or self.portraits.get(envelope.sender, rect), rect, flown)
                self._draw_envelope(canvas, controls, at, envelope, keys.get(envelope.name), hands)
        for name, (envelope, rect) in self._before.items():
            if (
                flown < 1
                and name not in self.envelopes
                and envelope.to == picture.ran
                and envelope.to in self.portraits
            ):
                at = _toward(rect, self.portraits[envelope.to], flown)
                canvas.put(_paper(rect.size, _PAPERS[envelope.kind], INK, canvas.px(2)), at.center, alpha=1 - flown)
        draw_thumb(canvas, room.move(-canvas.px(1), 0), top, fit, len(actors))

    def _in_view_first(self, actor: Figure, hands: Hands | None) -> Sequence[Envelope]:
        """If not all its mail fits: the picked envelope, then those on offer. A click on the count leafs through."""
        if actor.name not in self._crowded or not actor.mail:
            return actor.mail
        mail = sorted(actor.mail, key=lambda each: each.held is not None)
        leafed = self._leafed[actor.name] % len(mail)
        return sorted(mail[leafed:] + mail[:leafed], key=lambda each: hands is None or each.name != hands.selected)

    def _follow(self, picture: Picture, hands: Hands | None, fit: int, glides: bool) -> None:
        """Set the mail flying when the picture changes, and scroll to what has changed."""
        wanted = None
        selected = None if hands is None else hands.hinted or hands.selected
        if picture is not self._picture:
            before = [each for actor in (self._picture.actors if self._picture else ()) for each in actor.mail]
            self._before = {
                each.name: (each, self.envelopes[each.name]) for each in before if each.name in self.envelopes
            }
            self._moved_at = time.monotonic() if glides and self._picture else 0.0
            self._picture = picture
            wanted = picture.ran
            self._leafed.clear()
        if selected != self._selected:
            self._selected = selected
            wanted = next((each.to for each in picture.offered if each.name == selected), wanted)
        for index, actor in enumerate(picture.actors):
            if actor.name == wanted:
                self._top = min(index, max(self._top, index + 1 - fit))

    def _draw_actor(self, canvas: Canvas, controls: Controls, room: Rect, actor: Figure) -> None:
        if controls.hovering(room):
            waits = [f"waits for {actor.waits_for}"] if actor.waits_for else []
            self.tip = [
                actor.name,
                *waits,
                *(f"holds {lock}" for lock in actor.holds),
                *(f"{field.name} = {field.value}" for field in actor.fields),
            ]
        side = min(room.height - canvas.px(4), canvas.px(66))
        face = canvas.put(portrait(actor.name, side), room.midleft, "midleft", 0.35 if actor.ended else 1)
        self.portraits[actor.name] = face
        room = Rect(face.right + canvas.px(7), room.top, room.right - face.right - canvas.px(7), room.height)
        step = canvas.px(16)
        spare = (room.height - canvas.px(17)) // step
        waits = _wrapped(canvas, f"waits for {actor.waits_for}", room.width)[: min(2, spare)] if actor.waits_for else []
        holds = [f"holds {', '.join(actor.holds)}"][: spare - len(waits)] if actor.holds else []
        lines = _flowed(canvas, actor.fields, room.width, spare - len(waits) - len(holds))
        y = room.centery - (step * (len(lines) + len(waits) + len(holds))) // 2
        name = f"{actor.name} (ended)" if actor.ended else actor.name
        canvas.text(name, (room.left, y), theme.BODY, FAINT if actor.ended else INK, width=room.width)
        for text in (*holds, *waits):
            y += step
            canvas.text(text, (room.left, y), theme.SMALL, HOLDING if text in holds else ALARM, width=room.width)
        for line in lines:
            x, y = room.left, y + step
            for field in line:
                name_picture = lettering(field.name, canvas.px(theme.SMALL), FAINT, room.width * 2 // 3)
                left = x + name_picture.width + canvas.px(4)
                value = lettering(field.value, canvas.px(theme.SMALL), INK, room.right - left)
                if field.changed:
                    plate = Rect(x, y - step // 2, left + value.width - x, step).inflate(canvas.px(7), 0)
                    canvas.box(plate, theme.YELLOW, "#c98410", radius=5)
                canvas.put(name_picture, (x, y), "midleft")
                x = canvas.put(value, (left, y), "midleft").right + canvas.px(10)

    def _draw_waits(self, canvas: Canvas, room: Rect, actors: Sequence[Figure]) -> None:
        for actor in actors:
            if actor.waits_on in self.portraits and actor.waits_on != actor.name:
                start = self.portraits[actor.name]
                end = self.portraits[actor.waits_on or ""]
                down = end.top > start.top
                x = room.left + canvas.px(13 if down else 5)
                off = canvas.px(7 if down else -14)
                bends = [(x, start.centery + off), (x, end.centery - off)]
                points = [(start.left + canvas.px(6), bends[0][1]), *bends, (end.left + canvas.px(9), bends[1][1])]
                draw_arrow(canvas, points, ALARM, weight=3)

    def _draw_envelope(
        self, canvas: Canvas, controls: Controls, rect: Rect, envelope: Envelope, key: str | None, hands: Hands | None
    ) -> None:
        held = hands is not None and envelope.held is not None
        hovered = controls.hovering(rect)
        origin = "its next step" if envelope.kind == "step" else f"from {envelope.sender}"
        if hovered and (held or lettering(envelope.text, canvas.px(14), INK).width > rect.width - canvas.px(18)):
            self.tip = [envelope.text, origin, *([envelope.held] if envelope.held else [])]
        if hands is not None and not held and (hovered or envelope.name in (hands.selected, hands.hinted)):
            glow = theme.GREEN if envelope.name == hands.hinted else theme.YELLOW
            canvas.box(rect.inflate(canvas.px(10), canvas.px(10)), glow, INK, radius=9)
        paper = "#e3c79b" if held else _PAPERS[envelope.kind]
        canvas.put(_paper(rect.size, paper, FAINT if held else INK, canvas.px(2)), rect.center)
        width = rect.width - canvas.px(12)
        ink = FAINT if held else INK
        text = envelope.text if lettering(envelope.text, canvas.px(14), ink).width <= width else _brief(envelope.text)
        canvas.text(text, (rect.centerx, rect.centery - canvas.px(7)), 14, ink, "center", width)
        if _width(canvas, origin) > width:
            origin = origin.removeprefix("from ")
        canvas.text(origin, (rect.centerx, rect.centery + canvas.px(9)), theme.SMALL, FAINT, "center", width)
        corner = (rect.left + canvas.px(3), rect.top + canvas.px(5))
        if key is not None:
            canvas.put(icon("key", canvas.px(20)), corner)
            canvas.text(key, (corner[0], corner[1] + 1), theme.SMALL, INK, "center")
        elif held:
            canvas.put(icon("held", canvas.px(14)), corner)
        if envelope.kind == "timer":
            canvas.put(icon("timer", canvas.px(18)), (rect.right - canvas.px(4), corner[1]))
        if hands is None:
            controls.area(rect, lambda position: controls.refuse(envelope.held or ""))
            return
        controls.area(self.envelopes[envelope.name].union(rect), on_click(hands.deliver, envelope))
        if "lost" in envelope.faults and not held:
            cross = canvas.put(icon("lose", canvas.px(22)), (rect.right - canvas.px(5), corner[1]))
            controls.area(cross, on_click(hands.lose, envelope))
            if controls.hovering(cross):
                self.tip = ["Lose this message [X]"]


def _brief(text: str) -> str:
    return text.partition("(")[0] or text


def _toward(start: Rect, end: Rect, along: float) -> Rect:
    return end.move((start.centerx - end.centerx) * (1 - along), (start.centery - end.centery) * (1 - along))


def _paper(size: tuple[int, int], fill: str, ink: str, line: int) -> Surface:
    width, height = size
    return shape(
        f'<rect x="{line / 2}" y="{line / 2}" width="{width - line}" height="{height - line}" rx="{3 * line}" '
        f'fill="{fill}" stroke="{ink}" stroke-width="{line}"/>'
        f'<path d="M{line} {line}L{width / 2} {height * 0.62} {width - line} {line}M{line} {height - line}'
        f'L{width * 0.3} {height * 0.4}M{width - line} {height - line}L{width * 0.7} {height * 0.4}" '
        f'fill="none" {paint("#b98d5238", "stroke")} stroke-width="{line}"/>',
        size,
        size,
    )


def _places(canvas: Canvas, hole: Rect, mail: Sequence[Envelope]) -> list[tuple[Envelope, Rect]]:
    """Where each envelope lies. If not all fit, there is room left to count the rest."""
    gap = canvas.px(8)
    height = min(hole.height, canvas.px(ENVELOPE_HEIGHT))
    rows = max(1, min(len(mail), (hole.height + gap // 2) // (height + gap // 2)))
    across = -(-len(mail) // rows) or 1
    width = hole.width - gap
    if across > (most := max(1, width // canvas.px(NARROWEST))):
        across = most
        width = width - canvas.px(26)
        mail = mail[: across * rows]
    each_width = min(canvas.px(WIDEST), (width + gap) // across - gap)
    rows = -(-len(mail) // across)
    top = hole.centery - (rows * (height + gap // 2) - gap // 2) // 2
    places = (divmod(index, across) for index in range(len(mail)))
    return [
        (each, Rect(hole.left + gap // 2 + x * (each_width + gap), top + y * (height + gap // 2), each_width, height))
        for each, (y, x) in zip(mail, places, strict=True)
    ]


def _width(canvas: Canvas, text: str) -> int:
    return lettering(text, canvas.px(theme.SMALL), INK).width


def _wrapped(canvas: Canvas, text: str, width: int) -> list[str]:
    words = text.split()
    count = next((n for n in range(len(words), 1, -1) if _width(canvas, " ".join(words[:n])) <= width), 1)
    return [line for line in (" ".join(words[:count]), " ".join(words[count:])) if line]


def _unfolded(canvas: Canvas, field: Field, width: int) -> list[Field]:
    """A long value on lines of its own, under its name."""
    if _width(canvas, f"{field.name}  {field.value}") <= width:
        return [field]
    rest = [Field("", line, field.changed) for line in _wrapped(canvas, field.value, width - canvas.px(8))]
    return [field._replace(value=""), *rest]


def _flowed(canvas: Canvas, fields: Sequence[Field], width: int, most: int) -> list[list[Field]]:
    """Fields in lines. If not all fit, those that have changed come first."""
    lines: list[list[Field]] = []
    unfolded = [part for field in fields for part in _unfolded(canvas, field, width)]
    for order in (unfolded, fields, sorted(fields, key=lambda field: not field.changed)):
        lines = []
        x = width
        for field in order:
            length = _width(canvas, field.name) + _width(canvas, field.value) + canvas.px(4)
            if x + length > width:
                lines.append([])
                x = 0
            lines[-1].append(field)
            x += length + canvas.px(10)
        if len(lines) <= most:
            break
    return lines[: max(0, most)]
