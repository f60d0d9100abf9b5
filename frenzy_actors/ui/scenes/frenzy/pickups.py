"""The pickups of Waves, and what they do on the grid."""

import math

from pygame import Surface

from ....games.frenzy.rules import distance
from ....games.frenzy.waves import rules
from ....games.frenzy.waves.messages import Flourish, WavesSnapshot
from ...kit import theme
from ...kit.canvas import ease_out, lettering, shape
from ..kit.scene import Frame
from .pieces import OVERHANG, POP_SECONDS, GridPicture

HUES: dict[rules.PickupKind, str] = {"freeze": "#9fe6ff", "shield": "#ffffff", "blast": theme.ORANGE}
PURPOSES: dict[rules.PickupKind, str] = {
    "freeze": f"Stops them for {rules.FREEZE_SECONDS:g} s",
    "shield": "Beats one attacker",
    "blast": "Clears all nearby",
}
FLOURISH_SECONDS = 0.7

_ICONS: dict[rules.PickupKind, str] = {
    "freeze": "".join(
        f'<path d="M50 22v56M42 27l8 8 8-8M42 73l8-8 8 8" transform="rotate({angle} 50 50)" fill="none" '
        f'stroke="{HUES["freeze"]}" stroke-width="6" stroke-linecap="round"/>'
        for angle in (0, 60, 120)
    ),
    "shield": '<path d="M50 22 73 31v18c0 15-10 24-23 30-13-6-23-15-23-30V31z" fill="#ffffff"/>'
    '<path d="M50 30 66 36v13c0 10-7 17-16 22z" fill="#7d9bff"/>',
    "blast": '<path d="M50 17 57 37 76 27 66 45 84 53 65 59 71 79 53 68 42 84 39 65 19 67 33 52 19 37 40 38z" '
    f'fill="{theme.ORANGE}"/><circle cx="51" cy="52" r="10" fill="#fff0a0"/>',
}


def badge(kind: rules.PickupKind, side: int, left: float = 1.0) -> Surface:
    """With a rim that runs down as its time does."""
    angle = math.tau * min(0.999, math.ceil(left * 24) / 24)
    rim = f"M50 5A45 45 0 {int(angle > math.pi)} 1 {50 + 45 * math.sin(angle):.1f} {50 - 45 * math.cos(angle):.1f}"
    return shape(
        f'<circle cx="50" cy="50" r="45" fill="#0d1126"/>{_ICONS[kind]}'
        f'<path d="{rim}" fill="none" stroke="{HUES[kind]}" stroke-width="8"/>',
        (side, side),
    )


def draw_pickup(frame: Frame, grid: GridPicture, snapshot: WavesSnapshot, clock: float) -> None:
    if (pickup := snapshot.pickup) is None:
        return
    at = grid.cell_rect(pickup.cell).center
    left = min(1.0, max(0.0, (pickup.fades - clock) / rules.PICKUP_SECONDS))
    pulse = 0.5 if frame.reduced_motion else clock % 1
    grid.ring(frame.canvas, at, 1.1 + (2 * OVERHANG - 0.1) * pulse, HUES[pickup.kind], 1 - pulse)
    frame.canvas.put(badge(pickup.kind, round(grid.side * 1.05), left), at)


def draw_flourish(frame: Frame, grid: GridPicture, flourish: Flourish) -> None:
    along = frame.progress(flourish.at, FLOURISH_SECONDS)
    if along >= 1:
        return
    canvas = frame.canvas
    spread = ease_out(along)
    at = grid.cell_rect(flourish.cell).center
    if flourish.kind == "scored":
        grid.pop(canvas, flourish.cell, theme.YELLOW, frame.progress(flourish.at, POP_SECONDS))
        words = lettering(f"+{flourish.points}", canvas.px(18 + flourish.points / 6), theme.TEXT)
        spot = words.get_rect(center=(at[0], at[1] - grid.side * (0.7 + 0.8 * spread))).clamp(grid.rect)
        canvas.put(words, spot.center, alpha=2 - 2 * along)
    elif flourish.kind == "blast":
        reach = rules.blast_reach(grid.size)
        for cell in ((x, y) for x in range(grid.size) for y in range(grid.size)):
            steps = distance(cell, flourish.cell, grid.size)
            if steps <= min(reach, 3 * along * reach):
                strength = round(8 * (1 - along) * (0.4 + 0.6 * steps / reach))
                canvas.wash(grid.cell_rect(cell), f"{theme.ORANGE}{22 * strength:02x}")
    else:
        hue = HUES["shield" if flourish.kind == "blocked" else flourish.kind]
        grid.ring(canvas, at, 1.2 + 3 * spread, hue, 1 - along)
