"""Makes the campaign's levels: a pattern, and rivals' starts that give the level its difficulty."""

from random import Random

from ..kit.board import SPAWNER, Cell
from .patterns import FAMILIES, draw_pattern
from .prospects import Prospects
from .rules import LAST_LEVEL, NO_SHADOWING_LEVEL, OPEN_SHARE, Layout, line_cells, neighbours

SAMPLE = 20
#: Pairs of starts to try on one pattern before drawing another.
TRIES = 40


def size_range(level: int) -> tuple[int, int]:
    """The fewest and the most line cells: about 70 at level 1, and 400 or more from level 10."""
    fewest = round(64 + (400 - 64) * (min(level, LAST_LEVEL) - 1) / (LAST_LEVEL - 1))
    return fewest, round(fewest * 1.2)


def winning_range(level: int) -> tuple[float, float]:
    """The least and the greatest share of grey cells that win. Each level's is 23% below the last."""
    greatest = 0.5 * 0.1 ** ((min(level, LAST_LEVEL) - 1) / (LAST_LEVEL - 1))
    return greatest * (0.6 if level <= LAST_LEVEL // 2 else 0.4 if level < LAST_LEVEL else 0.1), greatest


def campaign_of(seed: int) -> int:
    """What the spawner draws first in a run with this seed."""
    return Random(f"{seed}/{SPAWNER}").randrange(2**32)


def make_level(campaign: int, level: int) -> Layout:
    random = Random(f"{campaign}/{level}")
    family = FAMILIES[(campaign + level) % len(FAMILIES)]
    while True:
        layout = _place_rivals(draw_pattern(family, *size_range(level), random), level, random, TRIES)
        if layout is not None:
            return layout


def _place_rivals(rows: tuple[str, ...], level: int, random: Random, tries: int) -> Layout | None:
    least, greatest = winning_range(level)
    prospects = Prospects(rows)
    cells = prospects.cells
    starts = random.sample(cells, 2)
    for _ in range(tries):
        prospects.face(*starts)
        grey = [cell for cell in random.sample(cells, len(cells)) if cell not in starts]
        winners, tried = _winners(prospects, grey, least, greatest)
        if tried == len(grey) and max(1, least * tried) <= len(winners) <= greatest * tried:
            return Layout(rows, starts[0], starts[1])
        if len(winners) > greatest * tried and random.random() < 0.7:
            starts[random.randrange(2)] = winners[0]  # too easy: a rival takes a winning cell for itself
        else:
            starts = random.sample(cells, 2)
    return None


def _winners(prospects: Prospects, grey: list[Cell], least: float, greatest: float) -> tuple[list[Cell], int]:
    """The cells that win, and how many were tried: it stops once they are plainly too many or too few."""
    winners = []
    for tried, cell in enumerate(grey, 1):
        if prospects.result(cell)[1]:
            winners.append(cell)
        if tried % SAMPLE == 0 and not least * tried - 2 <= len(winners) <= greatest * tried + 1.5:
            return winners, tried
    return winners, len(grey)


def new_rivals(layout: Layout, level: int, random: Random) -> Layout:
    """Other starts on the same pattern. If the level's difficulty is hard to hit again, they are easier."""
    for easier in range(min(level, LAST_LEVEL), 0, -1):
        fresh = _place_rivals(layout.rows, easier, random, 2 * TRIES)
        if fresh is not None and fresh != layout:
            return fresh
    return layout


def is_open(layout: Layout) -> bool:
    """Whether neither rival is shut in by the other."""
    prospects = _facing(layout)
    return prospects.smaller_rival >= OPEN_SHARE * len(prospects.cells)


def is_fair(layout: Layout, level: int) -> bool:
    if level < NO_SHADOWING_LEVEL:
        return is_open(layout)
    prospects = _facing(layout)
    rivals = (layout.blue, layout.pink)
    beside = (cell for cell in prospects.cells if cell not in rivals and set(rivals) & set(neighbours(cell)))
    return is_open(layout) and not any(prospects.result(cell)[1] for cell in beside)


def _facing(layout: Layout) -> Prospects:
    assert layout.blue is not None
    assert layout.pink is not None
    prospects = Prospects(layout.rows)
    prospects.face(layout.blue, layout.pink)
    return prospects


def complete(drawing: Layout, random: Random) -> Layout:
    """A board file's layout, with any start that it leaves out drawn at random."""
    free = [cell for cell in line_cells(drawing.rows) if cell not in (drawing.blue, drawing.pink)]
    random.shuffle(free)
    return Layout(drawing.rows, drawing.blue or free.pop(), drawing.pink or free.pop())
