"""The strip above the kitchen: the purse, the cards, the cage and the progress bar."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from pygame import Rect

from ....games.cats_vs_mice import endless, rules
from ....games.cats_vs_mice.level import Options
from ....games.cats_vs_mice.messages import CatsSnapshot
from ...kit import theme
from ...kit.canvas import art, shape
from ..kit.scene import Frame

CAGE = "cage"
#: As a share of the progress bar. Waves that are closer than this have one flag between them.
FLAG_WIDTH = 0.1

_FLAG = (
    '<path d="M8 6v90" stroke="#f2f4ff" stroke-width="8" stroke-linecap="round"/>'
    '<path d="M12 4 64 25 12 46z" fill="{}"/>'
)


@dataclass(frozen=True)
class Flag:
    #: How far along the bar it stands, from 0 to 1.
    at: float
    big: bool = True


@dataclass(frozen=True)
class Progress:
    title: str
    fraction: float
    flags: Sequence[Flag]
    caption: str


class Schedule:
    """What the window knows of when the mice come, in a level."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self._waves = options.level.waves()
        times = [rules.beats(mouse.at) for mouse in options.level.mice]
        # The bar counts mice beaten, so a flag stands after all the mice that come before its wave.
        self._flags: list[Flag] = []
        for at in (times.index(wave) / len(times) for wave in self._waves):
            if not self._flags or at - self._flags[-1].at >= FLAG_WIDTH:
                self._flags.append(Flag(at))

    def big_waves(self, snapshot: CatsSnapshot) -> Sequence[int]:
        """The beats at which those near the present begin."""
        return self._waves

    def progress(self, snapshot: CatsSnapshot) -> Progress:
        level = self.options.level
        number = self.options.number
        title = f"{number}. {level.name}" if number else level.name
        total = len(level.mice)
        return Progress(title, snapshot.beaten / total, self._flags, f"{snapshot.beaten} of {total} mice beaten")


class EndlessSchedule(Schedule):
    """The bar runs from one big wave to the next, with a flag for each wave."""

    def big_waves(self, snapshot: CatsSnapshot) -> Sequence[int]:
        waves = (snapshot.wave, snapshot.wave + 1)
        return [endless.first_beat(wave, self.options) for wave in waves if wave and wave % endless.BIG_EVERY == 0]

    def progress(self, snapshot: CatsSnapshot) -> Progress:
        every = endless.BIG_EVERY
        waves = (snapshot.beat - endless.first_beat(0, self.options)) / endless.WAVE_BEATS
        along = (waves - 0.5) % every / every  # so that each flag stands in the middle of its stretch
        flags = [Flag((index + 0.5) / every, big=index == every - 1) for index in range(every)]
        title = f"Wave {snapshot.wave}" if snapshot.wave else "Get ready"
        return Progress(title, round(along, 2) if waves >= 0.5 else 0, flags, f"{snapshot.beaten} mice beaten")


def draw_header(
    frame: Frame, rect: Rect, cheese: int, progress: Progress, holding: str | None, pick: Callable[[str], object]
) -> None:
    purse, *cards, cage, bar = frame.canvas.split(rect, 0.75, *[1.3] * len(rules.CATS), 0.65, 2)
    _draw_purse(frame, purse, cheese)
    for number, (name, card) in enumerate(zip(rules.CATS, cards, strict=True), 1):
        kind = rules.CATS[name]
        objection = f"{kind.title} costs {kind.price}, and you have {cheese}" if kind.price > cheese else None
        take = partial(pick, name)
        frame.controls.plate(frame.canvas, card, kind.title, take, (str(number),), objection, chosen=holding == name)
        _draw_card(frame, card, name, number, cheese)
    frame.controls.plate(frame.canvas, cage, "Cage", partial(pick, CAGE), ("c",), chosen=holding == CAGE)
    _draw_cage(frame, cage)
    _draw_progress(frame, bar, progress)


def _draw_purse(frame: Frame, card: Rect, cheese: int) -> None:
    canvas = frame.canvas
    canvas.box(card, theme.PANEL)
    canvas.put(art("cheese", canvas.square(50)), (card.centerx, card.top + canvas.px(34)))
    at = (card.centerx, card.bottom - canvas.px(24))
    canvas.text(str(cheese), at, 26 if cheese < 10_000 else 16, theme.YELLOW, "center")


def _draw_card(frame: Frame, card: Rect, name: str, number: int, cheese: int) -> None:
    canvas = frame.canvas
    kind = rules.CATS[name]
    short = max(0, kind.price - cheese)
    room = canvas.inside(card, 7)
    top = canvas.cut_top(room, 38, gap=0)
    canvas.put(art(name, canvas.square(44)), top.midleft, "midleft", 0.4 if short else 1)
    canvas.text(f"[{number}]", top.topright, theme.SMALL, theme.MUTED, "topright")
    price = canvas.text(str(kind.price), top.bottomright, 19, theme.MUTED if short else theme.YELLOW, "bottomright")
    canvas.put(art("cheese", canvas.square(18)), price.midleft, "midright", 0.4 if short else 1)
    canvas.text(kind.title, canvas.cut_top(room, 19, gap=0).midleft, 15, theme.MUTED if short else theme.TEXT)
    if short:
        canvas.text(f"Need {short} more", canvas.cut_top(room, 20, gap=3).midleft, 14, theme.PALE_RED)
        canvas.bar(canvas.cut_top(room, 6), cheese / kind.price, theme.YELLOW)
        if frame.controls.hovering(card):
            canvas.tag(kind.blurb, (card.centerx, card.bottom + canvas.px(33)))
    else:
        canvas.paragraph(kind.blurb.replace(" every", "\nevery"), room, theme.SMALL)


def _draw_cage(frame: Frame, card: Rect) -> None:
    canvas = frame.canvas
    canvas.put(art(CAGE, canvas.square(48)), (card.centerx, card.top + canvas.px(32)))
    canvas.text("Cage", (card.centerx, card.bottom - canvas.px(34)), 15, anchor="center")
    canvas.text("[C]", (card.centerx, card.bottom - canvas.px(15)), theme.SMALL, theme.MUTED, "center")


def _draw_progress(frame: Frame, card: Rect, progress: Progress) -> None:
    canvas = frame.canvas
    canvas.box(card, theme.PANEL)
    room = canvas.inside(card, 9)
    canvas.text(progress.title, canvas.cut_top(room, 20, gap=17).midleft, 17, width=room.width)
    bar = canvas.cut_top(room, 12, gap=4)
    canvas.bar(bar, progress.fraction, theme.GREEN)
    for flag in progress.flags:
        side = canvas.px(27 if flag.big else 21)
        colour = theme.RED if flag.big else theme.YELLOW
        picture = shape(
            _FLAG.format(theme.DISABLED if flag.at < progress.fraction else colour), (side * 2 // 3, side), (66, 100)
        )
        canvas.put(picture, (bar.left + flag.at * bar.width - canvas.px(3), bar.bottom), "bottomleft")
    canvas.text(progress.caption, canvas.cut_top(room, 16, gap=0).midleft, 14, width=room.width)
    canvas.text(f"Seed {frame.seed}", room.midleft, theme.SMALL, theme.MUTED, width=room.width)
