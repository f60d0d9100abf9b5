"""The transport controls that both kinds of replay have: play and pause, the speed, and a bar to scrub along."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from pygame import Rect

from ..kit import theme
from ..kit.canvas import Canvas, Point, shape
from ..kit.page import Page

_KNOB = f'<circle cx="50" cy="50" r="42" fill="{theme.TEXT}" stroke="{theme.PANEL}" stroke-width="12"/>'


class TransportPage(Page):
    #: From the slowest to the fastest.
    speeds: Sequence[float]
    speed = 1.0
    playing = False

    @abstractmethod
    def play_or_pause(self) -> None: ...

    def draw_play_button(self, canvas: Canvas, rect: Rect, keys: Sequence[str], *, primary: bool = False) -> None:
        label = "Pause" if self.playing else "Play"
        self.controls.button(canvas, rect, label, self.play_or_pause, keys, primary=primary, size=14, name="Play")

    def draw_speed(self, canvas: Canvas, rect: Rect, slower_keys: Sequence[str], faster_keys: Sequence[str]) -> None:
        slower, speed, faster = canvas.split(rect, 1.15, 0.55, 1)
        self.controls.button(canvas, slower, "Slower", partial(self._change_speed, -1), slower_keys, size=14)
        canvas.text(f"{self.speed:g}x", speed.center, theme.BODY, theme.YELLOW, "center")
        self.controls.button(canvas, faster, "Faster", partial(self._change_speed, 1), faster_keys, size=14)

    def draw_scrub_bar(
        self,
        canvas: Canvas,
        rect: Rect,
        position: float,
        length: float,
        marks: Iterable[tuple[float, str, float]],
        seek: Callable[[float], object],
    ) -> Callable[[float], Point]:
        """Returns where on the screen any position is.

        Each mark is a position, a colour and a width. A drag calls `seek` with a position, maybe past an end.
        """
        track = rect.inflate(-canvas.px(16), -canvas.px(15))
        pixels = track.width / (length or 1.0)

        def point_of(at: float) -> Point:
            return round(track.left + at * pixels), rect.centery

        canvas.bar(track, position / (length or 1.0), theme.YELLOW, theme.RAISED)
        for at, colour, width in marks:
            mark = Rect(0, 0, canvas.px(width), canvas.px(20))
            mark.center = point_of(at)
            canvas.box(mark, colour, radius=2)
        canvas.put(shape(_KNOB, canvas.square(21)), point_of(position))
        self.controls.area(rect, lambda pointer: seek((pointer[0] - track.left) / pixels), drags=True)
        return point_of

    def _change_speed(self, way: int) -> None:
        wanted = self.speeds.index(self.speed) + way
        if 0 <= wanted < len(self.speeds):
            self.speed = self.speeds[wanted]
