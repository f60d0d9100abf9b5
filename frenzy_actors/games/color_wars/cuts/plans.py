"""Finds the best cut and start, and makes levels that need a cut."""

from collections.abc import Iterator
from random import Random

from ...kit.board import Cell
from ..levels import SAMPLE, is_open
from ..messages import Plan
from ..patterns import FAMILIES, draw_pattern
from ..prospects import Prospects
from ..rules import LAST_LEVEL, Layout, line_cells, without
from ..survey import survey

#: Up to this many line cells, as in every level, each cut is tried.
SEARCHED_IN_FULL = 200
#: On a larger board, the cuts nearest to the rivals are tried, until this many starts have been.
MOST_STARTS = 15_000
#: Moves of a rival, in search of starts that no placement beats, before another pattern is drawn.
TRIES = 40


def size_range(level: int) -> tuple[int, int]:
    fewest = 40 + 10 * min(level, LAST_LEVEL)
    return fewest, round(fewest * 1.3)


def useful_range(level: int) -> tuple[float, float]:
    """The least and the greatest share of cuts after which some start wins."""
    greatest = 0.7 * (0.15 / 0.7) ** ((min(level, LAST_LEVEL) - 1) / (LAST_LEVEL - 1))
    return greatest * (0.5 if level <= LAST_LEVEL // 2 else 0.25), greatest


def make_level(campaign: int, level: int) -> Layout:
    """A level that no start wins without a cut."""
    random = Random(f"{campaign}/{level}/cuts")
    family = FAMILIES[(campaign + level) % len(FAMILIES)]
    while True:
        layout = _unbeatable(draw_pattern(family, *size_range(level), random), random)
        if layout is not None and is_open(layout) and _is_as_hard_as(level, layout, random):
            return layout


def _unbeatable(rows: tuple[str, ...], random: Random) -> Layout | None:
    prospects = Prospects(rows)
    cells = prospects.cells
    starts = random.sample(cells, 2)
    for _ in range(TRIES):
        prospects.face(starts[0], starts[1])
        grey = (cell for cell in random.sample(cells, len(cells)) if cell not in starts)
        winner = next((cell for cell in grey if prospects.result(cell)[1]), None)
        if winner is None:
            return Layout(rows, starts[0], starts[1])
        starts[random.randrange(2)] = winner  # a rival takes the winning cell for itself
    return None


def _is_as_hard_as(level: int, layout: Layout, random: Random) -> bool:
    least, greatest = useful_range(level)
    prospects = Prospects(layout.rows)
    cuts = _grey(layout)
    useful = 0
    for tried, cut in enumerate(random.sample(cuts, len(cuts)), 1):
        useful += any(plan.wins for plan in _plans(prospects, layout, cut))
        if tried % SAMPLE == 0 and not least * tried - 2 <= useful <= greatest * tried + 1:
            return False
    return least <= useful / len(cuts) <= greatest


def best_plan(layout: Layout) -> Plan:
    """The win with the most cells, or failing that the most cells. It has no cut unless one does better."""
    grey = _grey(layout)
    if len(grey) <= SEARCHED_IN_FULL:
        prospects = Prospects(layout.rows)
        plans = (plan for cut in (None, *grey) for plan in _plans(prospects, layout, cut))
    else:
        rivals = [start for start in (layout.blue, layout.pink) if start is not None]
        grey.sort(key=lambda cell: min(abs(cell[0] - x) + abs(cell[1] - y) for x, y in rivals))
        cuts = (None, *grey[: MOST_STARTS // len(grey)])
        plans = (Plan(cut, each.cell, each.cells, each.wins) for cut in cuts for each in survey(without(layout, cut)))
    return max(plans, key=lambda plan: (plan.wins, plan.cells))


def _plans(prospects: Prospects, layout: Layout, cut: Cell | None) -> Iterator[Plan]:
    assert layout.blue is not None
    assert layout.pink is not None
    prospects.face(layout.blue, layout.pink, cut)
    barred = (layout.blue, layout.pink, cut)
    return (Plan(cut, start, *prospects.result(start)) for start in prospects.cells if start not in barred)


def _grey(layout: Layout) -> list[Cell]:
    return [cell for cell in line_cells(layout.rows) if cell not in (layout.blue, layout.pink)]
