import threading
from collections.abc import Iterator
from functools import partial
from random import Random

from frenzy_actors.lab import Exercise, Puzzle, every, happens, require, together

from .starters.frenzy_threads import Board

Cell = tuple[int, int]
#: Where a piece begins, and its steps.
Piece = tuple[Cell, list[Cell]]

LEFT, RIGHT, UP, DOWN = (-1, 0), (1, 0), (0, -1), (0, 1)
WAYS = {"left": LEFT, "right": RIGHT, "up": UP, "down": DOWN}
NAMES = ("rising", "falling")
GHOSTS, MOVES = "an eaten piece neither moves nor eats", "every living piece makes all its steps"
#: An eaten piece may take this many more steps from its route before it notices.
GRACE = 2


class Screen:
    def __init__(self, size: Cell, pieces: dict[str, Piece]) -> None:
        self.cells = {name: cell for name, (cell, _) in pieces.items()}
        self.to_make = {name: list(steps) for name, (_, steps) in pieces.items()}
        self._size = size

    def ate(self, name: str, prey: str) -> None:
        happens(f"eats {prey}")
        require(prey in self.cells, "nobody is eaten twice", f"{name} ate {prey}, who had been eaten")
        require(name in self.cells, GHOSTS, f"{name} ate {prey} after it had been eaten")
        text = f"{name} ate {prey}, who was at {self.cells[prey]}, and not in its way"
        require(self.cells[prey] == self._target(name), "a piece eats only what it steps onto", text)
        del self.cells[prey]

    def moved(self, name: str, cell: Cell) -> None:
        happens(f"moves to {cell}")
        require(name in self.cells, GHOSTS, f"{name} moved after it had been eaten")
        require(cell == self._target(name), MOVES, f"{name} went from {self.cells[name]} to {cell}, not its next step")
        for other, its_cell in self.cells.items():
            require(its_cell != cell, "no two pieces share a cell", f"{name} joined {other} on {cell}")
        self.cells[name] = cell
        del self.to_make[name][0]

    def _target(self, name: str) -> Cell | None:
        (x, y), (width, height) = self.cells[name], self._size
        return next((((x + across) % width, (y + down) % height) for across, down in self.to_make[name]), None)


def game(size: Cell, thinker: tuple[str, int] | None = None, /, **pieces: Piece) -> None:
    """After so many of its steps, the `thinker` gives no more until all the others have made theirs."""
    playing, others_have_moved = set(pieces), threading.Event()
    screen = Screen(size, pieces)
    board = Board(size, dict(screen.cells), screen)

    def route(name: str) -> Iterator[Cell]:
        for made, step in enumerate(pieces[name][1]):
            if (name, made) == thinker:
                others_have_moved.wait()
            yield step
        happens("asks for one more step")
        for _ in range(GRACE if name not in screen.cells else 0):
            yield RIGHT
        require(name in screen.cells, "an eaten piece's thread ends", f"{name} keeps on asking for steps")

    def thread(name: str) -> None:
        board.play(name, route(name))
        if thinker is not None:
            playing.discard(name)
            if playing <= {thinker[0]}:
                others_have_moved.set()

    together(**{name: partial(thread, name) for name in pieces})
    for name in screen.cells:
        require(not screen.to_make[name], MOVES, f"{name} never made {len(screen.to_make[name])} of its steps")


def crowd(seed: int, size: Cell, count: int, steps: int) -> None:
    random = Random(seed)
    cells = random.sample([(x, y) for x in range(size[0]) for y in range(size[1])], count)
    names = ["player", *(f"enemy_{number}" for number in range(1, count))]
    routes = (random.choices((LEFT, RIGHT, UP, DOWN), k=steps) for _ in names)
    game(size, **dict(zip(names, zip(cells, routes, strict=True), strict=True)))


def line(length: int, way: str, names: str, pieces: dict[int, list[int]], thinks_after: int | None = None) -> None:
    """A game along one row or column. By its place there, each piece has steps forward (1) and back (-1)."""
    across, down = WAYS[way]
    order = sorted(["player", *(f"enemy_{number}" for number in range(1, len(pieces)))], reverse=names == "falling")
    routes = {
        name: ((place * across % length, place * down % length), [(each * across, each * down) for each in steps])
        for name, (place, steps) in zip(order, pieces.items(), strict=True)
    }
    game((length, 2) if across else (2, length), None if thinks_after is None else (order[0], thinks_after), **routes)


def ring(pieces: int, way: str, names: str) -> None:
    """A full row or column steps the same way, and the grid wraps."""
    line(pieces, way, names, {place: [1] for place in range(pieces)})


def meeting(gap: int, way: str, names: str) -> None:
    line(4, way, names, {0: [1], gap + 1: [-1]})


def a_piece_that_stops_to_think_must_not_keep_the_others_from_moving(after: int, gap: int, names: str) -> None:
    """The other walks up behind it, and eats it if the gap is small."""
    line(8, "right", names, {0: [1, 1], after - gap - 1: [1, 1]}, after)


exercise = Exercise(
    kind="threads",
    scenarios={
        "two step onto one cell": partial(game, (3, 2), player=((0, 0), [RIGHT]), enemy=((2, 0), [LEFT])),
        "two step onto each other": partial(game, (3, 2), player=((0, 0), [RIGHT]), enemy=((1, 0), [LEFT])),
        "the same, across the edge": partial(game, (2, 3), player=((1, 0), [UP]), enemy=((1, 2), [DOWN])),
        "a chase": partial(game, (4, 2), player=((0, 1), [RIGHT, RIGHT]), enemy=((1, 1), [RIGHT, UP])),
        "two go for a third": partial(
            game, (3, 2), player=((0, 0), [RIGHT]), enemy_1=((1, 0), []), enemy_2=((2, 0), [LEFT])
        ),
    },
    large={
        "three in a ring": partial(
            game, (3, 2), player=((0, 0), [RIGHT]), enemy_1=((1, 0), [RIGHT]), enemy_2=((2, 0), [RIGHT])
        ),
        "four on a small grid": partial(crowd, 1, (3, 2), 4, 3),
        "six on a larger one": partial(crowd, 2, (4, 3), 6, 4),
    },
    variants={
        **every(
            a_piece_that_stops_to_think_must_not_keep_the_others_from_moving, after=(0, 1), gap=(1, 3), names=NAMES
        ),
        **every(ring, pieces=(2, 3, 4), way=WAYS, names=NAMES),
        **every(meeting, gap=(0, 1), way=WAYS, names=NAMES),
    },
)

puzzle = Puzzle(
    title="Frenzy, unlocked",
    story="This is Frenzy with no actors: one grid, a thread for each piece, and no locks. The player and an enemy "
    "are both one step from the same cell. Whoever comes second should eat the other. Make it go any other way.",
    law="Every move and meal is by the rules.",
    topic="All of it at once",
    why="A move is several reads and writes, and each thread planned its own on a grid that the other was about "
    "to change. The real game gives the grid to one actor.",
    fix="One lock for the board will do. So will a lock for each cell, if you mind their order and look "
    "again once you hold them.",
    par=17,
)
