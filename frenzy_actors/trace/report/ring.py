"""Draws a cycle of waits, or a livelock's deliveries, as a ring. The page and the picture both show it."""

import cmath
import math
from collections.abc import Iterator

from .chart import MOST_LISTED, Chart
from .svg import BAD, HUES, MUTED, Font, arrowhead, at, hue

RING_WIDTH = 480
RING_HEIGHT = 250
RADIUS = 88
_CENTRE = complex(RING_WIDTH, RING_HEIGHT) / 2
#: An arrow keeps this far from a dot, in radians.
_CLEARANCE = 0.11
_FONT = Font(13)


def ring(chart: Chart, x: int = 0, y: int = 0) -> str:
    """Empty if the failure goes round in no ring. The classes are for the page, which has its own colours."""
    if not chart.ring:
        return ""
    stops: list[tuple[str, int | None]] = [
        (f"{row.id} {chart.lanes[row.lane]}" if chart.is_loop else chart.lanes[row.lane], row.lane)
        for row in chart.ring[:MOST_LISTED]
    ]
    if (more := len(chart.ring) - MOST_LISTED) > 0:
        stops.append((f"{more:,} more", None))
    turn = math.tau / len(stops)
    parts = [part for index, stop in enumerate(stops) for part in _stop(*stop, index * turn - math.pi / 2, turn)]
    notes = ("again", "and again") if chart.is_loop else (f"each of {len(chart.ring):,}", "waits for the next")
    for line, note in enumerate(notes):
        parts.append(_FONT.draw(_CENTRE.real, _CENTRE.imag - 4 + 18 * line, note, MUTED, "middle"))
    box = f'x="{x}" y="{y}" width="{RING_WIDTH}" height="{RING_HEIGHT}" viewBox="0 0 {RING_WIDTH} {RING_HEIGHT}"'
    return f'<svg class="ring" {box} role="img" aria-label="A ring: {" ".join(notes)}">{"".join(parts)}</svg>'


def _stop(name: str, lane: int | None, angle: float, turn: float) -> Iterator[str]:
    """A dot, its name, and the arrow to the next. One without a lane stands for the rest."""
    colour = MUTED if lane is None else hue(lane)
    dot = _point(angle)
    label = _point(angle, RADIUS + 18)
    side = round(math.cos(angle), 2)
    anchor = "start" if side > 0 else "end" if side < 0 else "middle"
    # At the top or the bottom, a name must keep clear of its neighbours'.
    room = _CENTRE.real - abs(label.real - _CENTRE.real) - 2 if side else 2 * RADIUS * min(1, turn)
    yield '<g class="rest">' if lane is None else f'<g class="stop hue{lane % len(HUES)}">'
    yield f'<circle cx="{dot.real:.1f}" cy="{dot.imag:.1f}" r="6" fill="{colour}"/>'
    yield _FONT.draw(label.real, label.imag + 5, _FONT.fitted_name(name, room), colour, anchor)
    end = angle + turn - _CLEARANCE
    is_long = int(turn - 2 * _CLEARANCE > math.pi)
    arc = f"M{at(_point(angle + _CLEARANCE))}A{RADIUS} {RADIUS} 0 {is_long} 1 {at(_point(end - 0.06))}"
    yield f'</g><path class="arc" d="{arc}" fill="none" stroke="{BAD}" stroke-width="1.5"/>'
    yield arrowhead(_point(end), cmath.rect(1, end - 0.05) * 1j, BAD)


def _point(angle: float, radius: float = RADIUS) -> complex:
    return _CENTRE + cmath.rect(radius, angle)
