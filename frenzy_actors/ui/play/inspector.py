"""A live look at the runtime, docked beside the game: each actor's rate and mail, and messages in flight."""

import threading
import time
from collections import Counter, deque
from collections.abc import Container, Mapping, Sequence

from pygame import Rect

from ...actors.messages import Delivery
from ...actors.recording import as_line
from ...actors.schedulers.live import RealTime
from ...games.kit.board import Look
from ...trace.text import brief_text
from ..kit import theme
from ..kit.canvas import Canvas, art, ease_out
from ..kit.widgets import Controls, draw_thumb
from ..paused.portraits import portrait

WIDTH = 270
ROW = 21
LOG_ROWS = 5
#: Rates and waits are measured over this many periods of this length.
PERIODS = 8
PERIOD_SECONDS = 0.25
#: A message takes microseconds, so its flight is shown afterward and slowly.
FLIGHT_SECONDS = 0.6
MOST_FLIGHTS = 80
_COLUMNS = (2.5, 1, 0.8, 1.3)


class Inspector:
    def __init__(self, scheduler: RealTime) -> None:
        self.flying = False
        self._scheduler = scheduler
        self._top = 0
        #: Filled on whichever thread reads the journal, and emptied on the window's.
        self._unread: deque[Sequence[Delivery]] = deque(maxlen=4096)
        #: For each period: when it began, and by actor, the messages handled and the longest wait.
        self._periods: deque[tuple[float, Counter[str], dict[str, float]]] = deque(maxlen=PERIODS)
        self._timers: Mapping[str, int] = {}
        self._latest: deque[Delivery] = deque(maxlen=LOG_ROWS)
        self._flights: deque[tuple[float, Delivery]] = deque(maxlen=MOST_FLIGHTS)
        scheduler.journal.readers.append(self._unread.append)

    def close(self) -> None:
        self._scheduler.journal.readers.remove(self._unread.append)

    def rate(self, name: str) -> float:
        """Messages handled a second."""
        seconds = max(PERIOD_SECONDS, time.monotonic() - self._periods[0][0])
        return sum(handled[name] for _, handled, _ in self._periods) / seconds

    def _read(self) -> None:
        now = time.monotonic()
        if not self._periods or now - self._periods[-1][0] >= PERIOD_SECONDS:
            self._periods.append((now, Counter(), {}))
            self._timers = self._scheduler.pending_timers()
        _, handled, waits = self._periods[-1]
        for _ in range(len(self._unread)):
            batch = [each for each in self._unread.popleft() if not each.dropped]
            handled.update(each.to for each in batch)
            for each in batch:
                if each.t - each.queued > waits.get(each.to, 0.0):
                    waits[each.to] = each.t - each.queued
            # The view's own Look and snapshot come every frame, and would crowd out the game's messages.
            theirs = [each for each in batch[-MOST_FLIGHTS:] if not isinstance(each.body, Look) and each.to != "view"]
            self._latest.extend(theirs)
            while self._flights and now - self._flights[0][0] > FLIGHT_SECONDS:
                self._flights.popleft()
            self._flights.extend((now, each) for each in theirs[: MOST_FLIGHTS - len(self._flights)])

    def draw(self, canvas: Canvas, controls: Controls, panel: Rect, spots: Mapping[str, Rect]) -> None:
        """`spots` says where the game has drawn each piece."""
        self._read()
        scheduler = self._scheduler
        small = theme.SMALL
        canvas.surface.fill(theme.SUNKEN, panel)
        room = canvas.inside(panel, 10)
        heading = f"{len(scheduler.actors):,} actors, {threading.active_count():,} threads"
        canvas.text(heading, canvas.cut_top(room, 20, gap=0).midleft, theme.BODY, theme.YELLOW, width=room.width)
        counts = f"{scheduler.handled:,} handled, {scheduler.dropped:,} dropped"
        canvas.text(counts, canvas.cut_top(room, 18, gap=4).midleft, small, theme.MUTED, width=room.width)
        toggle = canvas.cut_bottom(room, 28, gap=6)
        controls.button(canvas, toggle, "Flying mail", self._toggle, ("l",), checked=self.flying, size=small)
        log = canvas.cut_bottom(room, 16 * LOG_ROWS + 8, gap=4)
        canvas.box(log.inflate(canvas.px(8), 0), theme.PANEL, radius=7)
        canvas.cut_top(log, 4, gap=0)
        for each in reversed(self._latest):
            text = f"{each.sender} > {each.to}: {brief_text(as_line(each))}"
            canvas.text(text, canvas.cut_top(log, 16, gap=0).midleft, small, theme.MUTED, width=log.width)
        places = self._draw_actors(canvas, controls, room, spots)
        if self.flying:
            self._draw_flights(canvas, {**places, **spots}, spots or places)

    def _draw_actors(
        self, canvas: Canvas, controls: Controls, room: Rect, spots: Mapping[str, Rect]
    ) -> dict[str, Rect]:
        """Returns where each row's portrait is. The first, which is the board's, does not scroll."""
        _cells(canvas, canvas.cut_top(room, ROW, gap=0), ("actor", "per s", "mail", "wait ms"), theme.MUTED)
        fit = max(2, room.height // canvas.px(ROW))
        count = len(self._scheduler.actors)
        top = max(0, min(self._top, count - fit))
        self._top = top
        controls.wheel(room, lambda rows: setattr(self, "_top", self._top + 3 * rows))
        controls.key((",",), lambda: setattr(self, "_top", self._top - fit + 1), repeats=True)
        controls.key((".",), lambda: setattr(self, "_top", self._top + fit - 1), repeats=True)
        draw_thumb(canvas, room.move(canvas.px(3), 0), top, fit, count)
        states = self._scheduler.inspect(top + fit)[0]
        places = {}
        for state in (*states[:1], *states[top + 1 :]):
            row = canvas.cut_top(room, ROW, gap=0)
            name = state.name
            wait = max(waits.get(name, 0.0) for _, _, waits in self._periods)
            mail = state.mailbox + self._timers.get(name, 0)
            rate = self.rate(name)
            cells = (name, f"{rate:,.{int(rate < 100)}f}", f"{mail:,}", f"{wait * 1000:,.{int(wait < 0.1)}f}")
            if controls.hovering(row):
                canvas.box(row.inflate(canvas.px(6), 0), theme.RAISED, radius=5)
                text = f"Thread {state.thread_id or '-'}: {state.mailbox} in the mailbox, {mail - state.mailbox} timed"
                canvas.tag(text, (row.centerx, row.top))
                if name in spots:
                    canvas.box(spots[name].inflate(8, 8), "#ffffff00", theme.BLUE, radius=8)
            places[name] = canvas.put(portrait(name, canvas.px(ROW - 3)), row.midleft, "midleft")
            _cells(canvas, row, cells, theme.TEXT, canvas.px(ROW + 2))
        return places

    def _draw_flights(self, canvas: Canvas, places: Mapping[str, Rect], pieces: Container[str]) -> None:
        now = time.monotonic()
        envelope = art("envelope", canvas.square(20))
        for since, each in self._flights:
            along = (now - since) / FLIGHT_SECONDS
            ends = {each.sender, each.to}
            if along < 1 and len(ends & places.keys()) == 2 and any(name in pieces for name in ends):
                x, y = places[each.sender].center
                end_x, end_y = places[each.to].center
                way = ease_out(along)
                bow = canvas.px(60) * way * (1 - way) * (1 if end_x > x else -1)  # so that there and back differ
                canvas.put(envelope, (x + (end_x - x) * way, y + (end_y - y) * way + bow), alpha=4 - 4 * along)

    def _toggle(self) -> None:
        self.flying = not self.flying


def _cells(canvas: Canvas, row: Rect, texts: Sequence[str], colour: str, indent: int = 0) -> None:
    name, *others = canvas.split(row, *_COLUMNS)
    canvas.text(texts[0], (name.left + indent, name.centery), theme.SMALL, colour, width=name.width - indent)
    for text, cell in zip(texts[1:], others, strict=True):
        canvas.text(text, cell.midright, theme.SMALL, colour, "midright")
