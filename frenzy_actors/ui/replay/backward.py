"""Time running backward on the board, for as long as the player holds a key.

It shows the snapshots that the view has just shown, from the last, so it begins at once. Only when the key comes
up are the actors themselves taken back.
"""

from bisect import bisect_right
from collections.abc import Hashable, Sequence
from itertools import accumulate

from pygame import Rect

from ...games.kit.board import BoardSnapshot
from ..audio.sounds import Sound
from ..kit import theme
from ..kit.canvas import Canvas, shape
from ..scenes.kit.scene import FOOT_HEIGHT, Frame

KEYS = ("z", "backspace", "pad trigger")
#: Seconds of the game for each second that the key is held: at first, the gain in each second, and at most.
FIRST_SPEED, ACCELERATION, TOP_SPEED = 1.25, 1.25, 8.0
#: A shorter press is a slip of the finger, which must not cost the player a ranked game.
SLIP_SECONDS = 0.2
#: A picture that stood for longer than this, as while the player thought, is passed in this time.
LONGEST_STILL = 1.5
#: A snapshot comes a frame or so after what it shows, so play goes on from at least this long before the next.
LAG_SECONDS = 0.15
WHIRR_SECONDS = 0.24

_TINT = "#3d5bff48"
_BAND = "#cfe0ff1e"
_ARROWS = f'<path d="M48 18v64L4 50zM94 18v64L50 50z" fill="{theme.INK}"/>'


class Backward:
    def __init__(self, snapshots: Sequence[BoardSnapshot], earliest: float, now: float, key: Hashable) -> None:
        """It goes back from `now` no further than `earliest`, and leaves out pauses and the end of the game."""
        self.key = key
        starts = [max(each.at, earliest) for each in snapshots]
        #: Each snapshot, with the times from and until which it stood.
        self._shown = [
            (each, start, end)
            for each, start, end in zip(snapshots, starts, [*starts[1:], now], strict=False)
            if start < end and each.status == "running" and not each.paused
        ]
        self._positions = [0.0, *accumulate(min(LONGEST_STILL, end - start) for _, start, end in self._shown)]
        self.length = self._positions[-1]
        self._position = self.length
        self._held = 0.0
        self._next_whirr = 0.0

    @property
    def is_meant(self) -> bool:
        return self._held >= SLIP_SECONDS

    @property
    def _index(self) -> int:
        return min(bisect_right(self._positions, self._position), len(self._shown)) - 1

    @property
    def snapshot(self) -> BoardSnapshot:
        return self._shown[self._index][0]

    @property
    def moment(self) -> float:
        """The run's time that is on show."""
        return self._shown[self._index][1] + self._position - self._positions[self._index]

    @property
    def moment_to_play_from(self) -> float:
        _, start, end = self._shown[self._index]
        return max(start, min(self.moment, end - LAG_SECONDS))

    def advance(self, seconds: float) -> list[Sound]:
        """Go further back, and return what is to be heard."""
        self._held += seconds
        speed = min(TOP_SPEED, FIRST_SPEED + ACCELERATION * self._held)
        self._position = max(0.0, self._position - speed * seconds)
        if self._held < self._next_whirr or not self._position:
            return []
        self._next_whirr = self._held + WHIRR_SECONDS
        return ["rewind"]

    def draw(self, frame: Frame, *, ranked: bool) -> None:
        """Over the scene, and in place of the window's foot."""
        surface = frame.canvas.surface
        stage = frame.canvas.area
        canvas = Canvas(surface, surface.get_rect())
        canvas.wash(stage, _TINT)
        if self._position and not frame.reduced_motion:
            for index, height in enumerate((34, 12, 20)):  # bands that roll up the picture and drag it, as on a tape
                band = Rect(stage.topleft, (stage.width, canvas.px(height)))
                band.top += round((1 - (0.45 * self._held + index * 0.37) % 1) * (stage.height - band.height))
                with canvas.clipped(band):
                    surface.scroll(-canvas.px(height / 5), 0)
                canvas.wash(band, _BAND)
        foot = Rect(0, stage.bottom, surface.width, surface.height - stage.bottom)
        surface.fill(theme.BLUE, foot)
        row = foot.inflate(-canvas.px(24), 0)
        arrows = canvas.put(shape(_ARROWS, canvas.square(FOOT_HEIGHT - 8)), row.midleft, "midleft")
        gone = f"{self.length - self._position:.1f} s back" if self._position else "No further back"
        canvas.text(gone, (arrows.right + canvas.px(10), row.centery), theme.LARGE, theme.INK)
        advice = "Let go to play on, unranked" if ranked else "Let go to play on"
        words = canvas.text(advice, row.midright, theme.BODY, theme.INK, "midright")
        track = Rect(row.left + canvas.px(200), 0, words.left - row.left - canvas.px(220), canvas.px(10))
        track.centery = row.centery
        canvas.bar(track, self._position / self.length, theme.TEXT, theme.INK)
