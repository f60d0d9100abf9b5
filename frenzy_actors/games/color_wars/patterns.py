"""The campaign's patterns. Each is a set of links between the points of a coarse lattice."""

from collections.abc import Callable
from itertools import pairwise
from random import Random

from ..kit.board import Cell
from .rules import LARGEST_FIELD, as_rows, neighbours

Link = tuple[Cell, Cell]


def _across(y: int, first: int, last: int) -> list[Link]:
    return list(pairwise((x, y) for x in range(first, last + 1)))


def _down(x: int, first: int, last: int) -> list[Link]:
    return list(pairwise((x, y) for y in range(first, last + 1)))


def crosses(width: int, height: int, random: Random) -> list[Link]:
    """Lines that cross and run on past each other, further toward the middle."""
    links = []
    for y in range(1, height):
        short = abs(2 * y - height) > height // 2 and width > 3 and random.random() < 0.7
        links += _across(y, short, width - short)
    for x in range(1, width):
        if x in (1, width - 1) or random.random() < 0.6:
            links += _down(x, 0, height)
    return links


def ladders(width: int, height: int, random: Random) -> list[Link]:
    """Rails, with rungs that alternate like the joints of a brick wall."""
    links = [link for y in range(height + 1) for link in _across(y, 0, width)]
    every = random.choice((2, 2, 3)) if width > 3 else 2
    for y in range(height):
        links += [((x, y), (x, y + 1)) for x in range(y % every, width + 1, every)]
    return links


def combs(width: int, height: int, random: Random) -> list[Link]:
    """A spine with teeth of many lengths on both sides, some of them joined at the tip."""
    spine = height // 2
    links = _across(spine, 0, width)
    ends = [(random.randint(0, max(0, spine - 1)), random.randint(spine + 1, height)) for _ in range(width + 1)]
    for x, (top, bottom) in enumerate(ends):
        links += _down(x, top, bottom)
        if x and random.random() < 0.4:
            links += _across(random.choice((max(top, ends[x - 1][0]), min(bottom, ends[x - 1][1]))), x - 1, x)
    return links


def boxes(width: int, height: int, random: Random) -> list[Link]:
    """Nested boxes, each with a few bridges to the next."""
    links = []
    for inset in range(min(width, height) // 2 + 1):
        right, bottom = width - inset, height - inset
        links += _across(inset, inset, right) + _across(bottom, inset, right)
        links += _down(inset, inset, bottom) + _down(right, inset, bottom)
        if inset:
            x, y = random.randint(inset, right), random.randint(inset, bottom)
            bridges = [_down(x, inset - 1, inset), _across(y, inset - 1, inset)]
            bridges += [_down(width - x, bottom, bottom + 1), _across(height - y, right, right + 1)]
            links += [link for bridge in random.sample(bridges, random.randint(2, 4)) for link in bridge]
    return links


def maze(width: int, height: int, random: Random) -> list[Link]:
    """A maze, with enough extra passages to give it loops."""
    unseen = {(x, y) for x in range(width + 1) for y in range(height + 1)} - {(0, 0)}
    links = []
    trail = [(0, 0)]
    while trail:
        if onward := [point for point in neighbours(trail[-1]) if point in unseen]:
            point = random.choice(onward)
            unseen.remove(point)
            links.append((min(trail[-1], point), max(trail[-1], point)))
            trail.append(point)
        else:
            trail.pop()
    for _ in range(2 + width * height // 3):
        x, y = random.randrange(width), random.randrange(height)
        links.append(((x, y), random.choice(((x + 1, y), (x, y + 1)))))
    return links


Family = Callable[[int, int, Random], list[Link]]
FAMILIES: tuple[Family, ...] = (crosses, ladders, combs, boxes, maze)


def draw_pattern(family: Family, fewest: int, most: int, random: Random) -> tuple[str, ...]:
    """A connected pattern whose number of cells lies in a range."""
    while True:
        spacing = random.choice((3, 4, 4, 5))
        width = random.randint(2, (LARGEST_FIELD - 1) // spacing)
        height = random.randint(max(2, (2 * width + 2) // 3), width)
        if not 0.8 * fewest < (width + 1) * (height + 1) * (2 * spacing - 1) < 3 * most:
            continue
        cells = {
            (x1 * spacing + (x2 - x1) * step, y1 * spacing + (y2 - y1) * step)
            for (x1, y1), (x2, y2) in family(width, height, random)
            for step in range(spacing + 1)
        }
        if fewest <= len(cells) <= most:
            return as_rows(cells, width * spacing + 1, height * spacing + 1)
