"""Drawing: text, rounded boxes and SVG pictures, each made once at its exact size and then reused."""

import io
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from importlib.resources import files

import pygame
from pygame import Rect, Surface

from ...core.errors import printable
from . import theme

Point = tuple[float, float]
Size = tuple[int, int]

#: Source Sans is small for its size, and is set this much larger.
_FONT_SCALE = 1.1
#: Text is set this much larger and then shrunk, since whole pixels space small letters unevenly.
_OVERSIZE = 3
#: The room above the baseline, as a share of the size. The font's own is more.
_ASCENT = 0.92
#: The height of a line, as a share of the size.
_LINE = 1.2


@lru_cache(maxsize=64)
def _font(size: int, *, spaced: bool = False) -> pygame.Font:
    path = files("font_source_sans_pro") / "files" / f"SourceSansPro-{'Semibold' if spaced else 'Bold'}.otf"
    font = pygame.Font(str(path), round(max(4, size) * _OVERSIZE * _FONT_SCALE))
    if spaced:
        font.set_linesize(round(max(4, size) * _OVERSIZE * 1.35))
    return font


def _set(font: pygame.Font, text: str, colour: str, wrap_at: int = 0) -> Surface:
    large = font.render(text, True, colour, wraplength=wrap_at)
    size = font.point_size / _FONT_SCALE
    spare = font.get_height() - round(_LINE * size)
    top = font.get_ascent() - round(_ASCENT * size)
    trimmed = large.subsurface(
        Rect(0, top, large.width, large.height - spare).clip(large.get_rect()) or large.get_rect()
    )
    return pygame.transform.smoothscale_by(trimmed, 1 / _OVERSIZE)


@lru_cache(maxsize=2048)
def lettering(text: str, size: int, colour: str, width: int | None = None) -> Surface:
    """A line of text, cut short with dots if it is wider than `width`."""
    font = _font(size)
    text = printable(text[:400])
    if width is not None and font.size(text)[0] > width * _OVERSIZE:
        while text and font.size(text + "...")[0] > width * _OVERSIZE:
            text = text[:-1]
        text += "..."
    return _set(font, text, colour)


def text_width(text: str, size: int) -> float:
    return _font(size).size(text)[0] / _OVERSIZE


@lru_cache(maxsize=256)
def _paragraph(text: str, size: int, colour: str, width: int, centred: bool) -> Surface:
    font = _font(size, spaced=True)
    font.align = pygame.FONT_CENTER if centred else pygame.FONT_LEFT
    return _set(font, text, colour, max(width, size) * _OVERSIZE)


@lru_cache(maxsize=512)
def shape(body: str, size: Size, view: Size = (100, 100)) -> Surface:
    """SVG elements, drawn in a box of `view` units."""
    head = f'<svg width="{view[0]}" height="{view[1]}" viewBox="0 0 {view[0]} {view[1]}">'
    return _render(f"{head}{body}</svg>".encode(), size)


@lru_cache(maxsize=256)
def art(name: str, size: Size) -> Surface:
    """A drawing from the art folder, as large as fits in `size`."""
    return _render(_art_file(name), size)


@cache
def _art_file(name: str) -> bytes:
    return (files("frenzy_actors.ui") / "art" / f"{name}.svg").read_bytes()


def _render(svg: bytes, size: Size) -> Surface:
    return pygame.image.load_sized_svg(io.BytesIO(svg), (max(1, size[0]), max(1, size[1]))).convert_alpha()


def paint(colour: str, part: str = "fill") -> str:
    """SVG attributes for a colour that may end in two digits of alpha."""
    return f'{part}="{colour[:7]}" {part}-opacity="{int(colour[7:] or "ff", 16) / 255:.2f}"'


@lru_cache(maxsize=96)
def _box(size: Size, fill: str, radius: int, outline: str | None, line: int) -> Surface:
    inset = line / 2 if outline else 0
    stroke = f'{paint(outline, "stroke")} stroke-width="{line}"' if outline else ""
    return shape.__wrapped__(
        f'<rect x="{inset}" y="{inset}" width="{size[0] - 2 * inset}" height="{size[1] - 2 * inset}" '
        f'rx="{radius}" {paint(fill)} {stroke}/>',
        size,
        size,
    )


@lru_cache(maxsize=32)
def _wash(size: Size, colour: str) -> Surface:
    surface = Surface(size, pygame.SRCALPHA)
    surface.fill(colour)
    return surface


@lru_cache(maxsize=8)
def _corners(size: Size, colour: str, radius: int) -> Surface:
    edge = f'x="{-radius / 2}" y="{-radius / 2}" width="{size[0] + radius}" height="{size[1] + radius}"'
    return shape.__wrapped__(
        f'<rect {edge} rx="{1.5 * radius}" fill="none" stroke="{colour}" stroke-width="{radius}"/>', size, size
    )


def forget_drawings() -> None:
    """Fonts and surfaces do not outlive the window that they were made for."""
    for made in (_font, lettering, _paragraph, shape, art, _box, _wash, _corners):
        made.cache_clear()


def ease_out(fraction: float) -> float:
    return 1 - (1 - min(1.0, max(0.0, fraction))) ** 2


class Canvas:
    """An area of the window, with the scale at which a screen designed for `design` fits it."""

    def __init__(self, surface: Surface, area: Rect, design: Size = theme.DESIGN) -> None:
        self.surface = surface
        self.area = area
        self.scale = min(area.width / design[0], area.height / design[1])

    def px(self, length: float) -> int:
        return max(1, round(length * self.scale))

    def square(self, side: float) -> Size:
        return self.px(side), self.px(side)

    def put(self, picture: Surface, at: Point, anchor: str = "center", alpha: float = 1.0) -> Rect:
        rect = picture.get_rect(**{anchor: (round(at[0]), round(at[1]))})
        if alpha >= 1:
            self.surface.blit(picture, rect)
        elif alpha > 0:
            picture.set_alpha(round(255 * alpha))
            self.surface.blit(picture, rect)
            picture.set_alpha(255)
        return rect

    def in_a_row(self, pictures: Sequence[Surface], middle: Point, spacing: float) -> None:
        for index, picture in enumerate(pictures):
            self.put(picture, (middle[0] + (index - (len(pictures) - 1) / 2) * spacing, middle[1]))

    def text(
        self,
        text: str,
        at: Point,
        size: float = theme.BODY,
        colour: str = theme.TEXT,
        anchor: str = "midleft",
        width: int | None = None,
    ) -> Rect:
        return self.put(lettering(text, self.px(size), colour, width), at, anchor)

    def paragraph(
        self,
        text: str,
        within: Rect,
        size: float = theme.BODY,
        colour: str = theme.MUTED,
        centred: bool = False,
        *,
        shrinks: bool = False,
    ) -> Rect:
        """Wrapped text, from the top of `within`. If it `shrinks`, it is set a pixel smaller rather than overflow."""
        picture = _paragraph(text, self.px(size), colour, within.width, centred)
        if shrinks and picture.height > within.height + self.px(4):
            picture = _paragraph(text, self.px(size) - 1, colour, within.width, centred)
        return self.put(picture, within.midtop, "midtop") if centred else self.put(picture, within.topleft, "topleft")

    def box(self, rect: Rect, fill: str, outline: str | None = None, radius: float = theme.RADIUS) -> None:
        if rect.width > 0 and rect.height > 0:
            self.surface.blit(_box(rect.size, fill, self.px(radius), outline, self.px(2)), rect)

    def round_off(self, rect: Rect, ground: str) -> None:
        """Give whatever fills `rect` round corners, by painting the ground over them."""
        self.surface.blit(_corners(rect.size, ground, self.px(theme.RADIUS)), rect)

    def shake(self, rect: Rect, strength: float, along: float) -> None:
        """Jolt what is drawn in `rect`, by less and less as `along` goes from 0 to 1."""
        if 0 < along < 1:
            reach = strength * self.scale * (1 - along) ** 2
            with self.clipped(rect):
                self.surface.scroll(round(reach * math.cos(19 * along)), round(reach * math.sin(14 * along)))

    def wash(self, rect: Rect, colour: str) -> None:
        """Tint an area with a translucent colour."""
        self.surface.blit(_wash(rect.size, colour), rect)

    def bar(self, rect: Rect, fraction: float, colour: str, trough: str = theme.BACKGROUND) -> None:
        radius = rect.height // 2
        pygame.draw.rect(self.surface, trough, rect, border_radius=radius)
        if fraction > 0:
            width = max(rect.height, round(rect.width * min(1.0, fraction)))
            pygame.draw.rect(self.surface, colour, (*rect.topleft, width, rect.height), border_radius=radius)

    def tag(self, text: str, at: Point, fill: str = theme.TEXT, size: float = theme.SMALL) -> None:
        """Dark text on a small plate that sits on `at`, kept inside the canvas."""
        words = lettering(text, self.px(size), theme.INK, self.area.width - self.px(40))
        plate = words.get_rect().inflate(self.px(size * 1.3), self.px(size * 0.6))
        plate.midbottom = (round(at[0]), round(at[1]))
        plate.clamp_ip(self.area)
        self.box(plate, fill, radius=7)
        self.put(words, plate.center)

    def cut_bottom(self, rect: Rect, height: float, gap: float = theme.GAP) -> Rect:
        """Take a strip off the bottom of `rect`, which shrinks."""
        strip = Rect(rect.left, rect.bottom - self.px(height), rect.width, self.px(height))
        rect.height -= strip.height + round(gap * self.scale)
        return strip

    def split(self, rect: Rect, *shares: float) -> list[Rect]:
        """Side-by-side parts of `rect`, with a gap between each two."""
        gap = self.px(theme.GAP)
        unit = (rect.width - gap * (len(shares) - 1)) / sum(shares)
        parts = []
        left = float(rect.left)
        for share in shares:
            parts.append(Rect(round(left), rect.top, round(left + share * unit) - round(left), rect.height))
            left += share * unit + gap
        return parts

    def cut_top(self, rect: Rect, height: float, gap: float = theme.GAP) -> Rect:
        """Take a strip off the top of `rect`, which shrinks."""
        strip = Rect(rect.topleft, (rect.width, self.px(height)))
        taken = strip.height + round(gap * self.scale)
        rect.top += taken
        rect.height -= taken
        return strip

    def inside(self, rect: Rect, margin: float = theme.MARGIN) -> Rect:
        return rect.inflate(-2 * self.px(margin), -2 * self.px(margin))

    def column(self, width: float) -> Rect:
        """The canvas within its margins, no wider than `width`."""
        rect = self.inside(self.area, 12)
        return rect.inflate(min(0, self.px(width) - rect.width), 0)

    def dialog(self, over: Rect, width: float, height: float, outline: str = theme.OUTLINE) -> Rect:
        """Draw a card in the middle of `over`, and return the room inside it."""
        card = Rect(0, 0, self.px(width), self.px(height))
        card.center = over.center
        card.clamp_ip(self.area)
        self.box(card, theme.PANEL, outline, radius=16)
        return self.inside(card, 22)

    @contextmanager
    def clipped(self, rect: Rect) -> Iterator[None]:
        before = self.surface.get_clip()
        self.surface.set_clip(rect.clip(before))
        try:
            yield
        finally:
            self.surface.set_clip(before)
