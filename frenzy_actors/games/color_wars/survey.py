"""How well orange would do from every cell at once, for the map, the stars and the bot.

Orange takes a cell exactly if it gets there no later than a rival does. Racing from each start in
turn would take quadratic time, so this divides and conquers. It picks a few cells that split the
lines in two. One search from each settles every route that passes through it, for all starts
together. Those cells are then taken out, and each part that is left is treated in the same way.

Cells are numbered here, and a set of them is an integer with a bit a cell.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import or_

from .messages import Prospect
from .rules import Layout, line_cells, neighbours

#: Each cell's neighbours.
Links = Sequence[list[int]]


def survey(layout: Layout) -> tuple[Prospect, ...]:
    assert layout.blue is not None
    assert layout.pink is not None
    cells = line_cells(layout.rows)
    numbers = {cell: number for number, cell in enumerate(cells)}
    links = [[numbers[each] for each in neighbours(cell) if each in numbers] for cell in cells]
    rivals = (numbers[layout.blue], numbers[layout.pink])
    never = 2 * len(cells)
    to_blue, to_pink = (_distances(links, rival, never) for rival in rivals)
    deadlines = list(map(min, to_blue, to_pink))
    blue = sum(1 << cell for cell in range(len(cells)) if to_blue[cell] < to_pink[cell])
    pink = sum(1 << cell for cell in range(len(cells)) if deadlines[cell] < never) & ~blue
    for rival in rivals:
        _take_out(links, rival)

    def prospect(start: int, orange: int) -> Prospect:
        count = orange.bit_count()
        return Prospect(cells[start], count, count > max((blue & ~orange).bit_count(), (pink & ~orange).bit_count()))

    return tuple(prospect(*each) for each in enumerate(_taken(links, deadlines)) if each[0] not in rivals)


def _taken(links: Links, deadlines: Sequence[int]) -> list[int]:
    """For each start, the cells that are no more steps from it than their deadlines."""
    bits = [1 << cell for cell in range(len(links))]
    taken = list(bits)
    unsettled = list(range(len(links)))
    while unsettled:
        if not links[cell := unsettled.pop()]:
            continue
        for hub in _separator(links, cell):
            rings = list(_rings(links, hub))
            # A cell with k steps to spare from the hub is in time for any start up to k steps before it.
            last = min(len(rings) - 1, deadlines[hub])
            to_spare = [0] * (last + 1)
            for steps, ring in enumerate(rings):
                for each in ring:
                    if (spare := deadlines[each] - steps) >= 0:
                        to_spare[spare if spare < last else last] |= bits[each]
            for ring, in_time in zip(rings[last::-1], accumulate(reversed(to_spare), or_), strict=True):
                for each in ring:
                    taken[each] |= in_time
            unsettled += links[hub]
            _take_out(links, hub)
    return taken


def _separator(links: Links, cell: int) -> list[int]:
    """A ring of few cells with many on each side of it, in the part that holds `cell`."""
    *_, far_side = _rings(links, cell)
    rings = list(_rings(links, far_side[0]))
    within = list(accumulate(map(len, rings)))

    def cost(index: int) -> float:
        size = len(rings[index])
        return size / (min(within[index] - size, within[-1] - within[index]) + 0.5)

    return rings[min(range(len(rings)), key=cost)]


def _rings(links: Links, centre: int) -> Iterator[list[int]]:
    """The cells at each distance from the centre, nearest first."""
    ring = [centre]
    seen = {centre}
    while ring:
        yield ring
        inner = ring
        ring = []
        for cell in inner:
            for beyond in links[cell]:
                if beyond not in seen:
                    seen.add(beyond)
                    ring.append(beyond)


def _distances(links: Links, centre: int, never: int) -> list[int]:
    distances = [never] * len(links)
    for steps, ring in enumerate(_rings(links, centre)):
        for cell in ring:
            distances[cell] = steps
    return distances


def _take_out(links: Links, cell: int) -> None:
    for each in links[cell]:
        links[each].remove(cell)
    links[cell].clear()
