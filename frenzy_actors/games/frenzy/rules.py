"""Frenzy's numbers, and the grid on which pieces stand. Plain code, with no actors."""

from collections.abc import Collection
from random import Random
from typing import Annotated, Literal, get_args

import msgspec

from ...actors.messages import INSTANT, Message
from ..kit.board import Cell

SMALLEST = 7
DEFAULT_SIZE = 15
LARGEST = 30
FIRST_PACE_MS = 800
PACE_STEP_MS = 100
FASTEST_MS = 100
SLOWEST_MS = 2000
SPAWN_SECONDS = 6.0
SAFE_DISTANCE = 2

RUSH_SPAWN_SECONDS = 3.0
RUSH_SPAWN_FACTOR = 0.85
RUSH_SPAWN_STAGE = 10.0
RUSH_SOONEST = 0.5
RUSH_PACE_STAGE = 15.0
RUSH_FASTEST_MS = 200

#: The limits of the stress test.
LARGEST_SWARM = 100_000
LARGEST_SWARM_BOARD = 2_500

#: The actor that plays for the player, and the time between its steps.
BOT, BOT_SECONDS = "bot", 0.15
LONGEST_KIND = 40

PLAYER_LABEL = "P"
LABELS = "".join(chr(code) for code in range(33, 127) if chr(code) != PLAYER_LABEL)

Direction = Literal["left", "up", "right", "down"]
ClassicMotion = Literal["stairs", "spiral", "hunter"]
#: Each kind of a user's enemy has one of these, which says only how it looks.
OwnMotion = Literal["own-1", "own-2", "own-3", "own-4", "own-5", "own-6"]
Motion = ClassicMotion | Literal["runner", "dodger", "charger"] | OwnMotion
#: The name of a user's class.
Kind = Annotated[str, msgspec.Meta(pattern=rf"^\w{{1,{LONGEST_KIND}}}\Z")]

#: In clockwise order.
STEPS: dict[Direction, Cell] = {"left": (-1, 0), "up": (0, -1), "right": (1, 0), "down": (0, 1)}
MOTIONS: tuple[ClassicMotion, ...] = ("stairs", "spiral", "hunter")
OWN_MOTIONS: tuple[OwnMotion, ...] = get_args(OwnMotion)

#: Random tries at a free cell before listing them all, which a large board could not afford each time.
_TRIES = 64


class Options(msgspec.Struct, frozen=True, omit_defaults=True):
    size: Annotated[int, msgspec.Meta(ge=2, le=LARGEST_SWARM_BOARD)]
    rush: bool = False
    motion: ClassicMotion | Literal["mixed"] = "stairs"
    interval_ms: Annotated[int, msgspec.Meta(ge=0)] = FIRST_PACE_MS
    #: How many enemies Swarm and the stress test keep on the board.
    swarm: Annotated[int, msgspec.Meta(ge=0, le=LARGEST_SWARM)] = 0
    #: A user's own enemies, in place of ours, and a user's own bot.
    enemies: Annotated[tuple[Kind, ...], msgspec.Meta(max_length=len(OWN_MOTIONS))] = ()
    player: Kind | None = None


class Piece(Message):
    name: str
    label: str
    cell: Cell
    #: None for the player.
    motion: Motion | None
    #: The step that brought it here, if any, when that was, and the step that it will take next.
    came: Direction | None
    since: float
    next: Direction | None


def neighbour(cell: Cell, direction: Direction, size: int) -> Cell:
    across, down = STEPS[direction]
    return (cell[0] + across) % size, (cell[1] + down) % size


def offset(start: int, end: int, size: int) -> int:
    """From one column or row to another, by the shorter way round."""
    return (end - start + size // 2) % size - size // 2


def distance(one: Cell, other: Cell, size: int) -> int:
    return abs(offset(one[0], other[0], size)) + abs(offset(one[1], other[1], size))


def rush_spawn_seconds(elapsed: float) -> float:
    stage = int((elapsed + INSTANT) // RUSH_SPAWN_STAGE)
    return max(RUSH_SOONEST, RUSH_SPAWN_SECONDS * RUSH_SPAWN_FACTOR**stage)


class Grid:
    """Which piece stands where."""

    def __init__(self, size: int) -> None:
        self.size = size
        #: In the order in which they last landed, so that a view of thousands can find what changed.
        self.pieces: dict[str, Piece] = {}
        self.occupants: dict[Cell, str] = {}

    def put(self, piece: Piece) -> None:
        """Place a piece, or move it. Whoever stood on its cell must have been taken off."""
        before = self.pieces.pop(piece.name, None)
        if before is not None:
            self.occupants.pop(before.cell, None)
        self.pieces[piece.name] = piece
        self.occupants[piece.cell] = piece.name

    def take(self, name: str) -> Piece:
        piece = self.pieces.pop(name)
        self.occupants.pop(piece.cell, None)
        return piece

    def holds(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.size and 0 <= cell[1] < self.size

    def free_cell(self, random: Random, away_from: Collection[Cell]) -> Cell | None:
        """A random free cell more than two steps from some others, else any free cell, else None."""
        size = self.size

        def safe(cell: Cell) -> bool:
            return all(distance(cell, other, size) > SAFE_DISTANCE for other in away_from)

        for _ in range(_TRIES):
            cell = (random.randrange(size), random.randrange(size))
            if cell not in self.occupants and safe(cell):
                return cell
        cells = ((column, row) for row in range(size) for column in range(size))
        free = [cell for cell in cells if cell not in self.occupants]
        return random.choice([cell for cell in free if safe(cell)] or free) if free else None
