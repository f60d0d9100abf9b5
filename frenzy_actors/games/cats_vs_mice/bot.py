"""The built-in player of Cats vs. Mice."""

from collections.abc import Iterator, Sequence

from ...actors.messages import Message
from ..kit.board import Cell, Restart
from ..kit.bot import Bot
from . import rules
from .messages import Cage, CatsSnapshot, CatState, Collect, MouseState, Place
from .rules import TILE

CHEF_COLUMNS = 2
#: A row that is short of this much damage is worth a Sleepy Cat.
WORTH_A_POUNCE = 220


class CatsBot(Bot[CatsSnapshot]):
    """Arms the row that is shortest of firepower, pounces on packs, and otherwise hires chefs."""

    reaction_seconds = 0.5
    most_chefs = 10

    def choose(self, snapshot: CatsSnapshot) -> Sequence[Message]:
        collect = [Collect()] if snapshot.piles else []
        purse = snapshot.cheese + sum(amount for _, amount in snapshot.piles)
        wish = next(_wishes(snapshot, purse, self.most_chefs), None)
        if wish is None or rules.CATS[wish.cat].price > purse:
            return collect
        cage = [Cage(wish.cell)] if any(cat.cell == wish.cell for cat in snapshot.cats) else []
        return [*collect, *cage, wish]

    def go_on(self, snapshot: CatsSnapshot) -> Message | None:
        return Restart() if snapshot.status == "lost" else None


def _wishes(snapshot: CatsSnapshot, purse: int, most_chefs: int) -> Iterator[Place]:
    """What to buy, the most urgent first. The bot saves up for the first."""
    taken = {cat.cell for cat in snapshot.cats}
    chefs = sum(cat.kind == "chef" for cat in snapshot.cats)

    def free(rows: Sequence[int], columns: range) -> list[Cell]:
        return [(column, row) for column in columns for row in rows if (column, row) not in taken]

    lanes = [_Lane(snapshot, row) for row in range(rules.ROWS)]
    for lane in sorted((lane for lane in lanes if lane.shortfall > 0), key=lambda lane: lane.seconds_left):
        if chefs < 3 and lane.seconds_left > 45:
            continue
        if lane.shortfall >= WORTH_A_POUNCE and (cell := lane.ambush()) is not None:
            yield Place("sleepy", cell)
        ahead = lane.mice[0].x // TILE
        for cell in free([lane.row], range(CHEF_COLUMNS, min(ahead, rules.COLUMNS - 2)))[:1]:
            yield Place("double" if purse >= 200 else "single", cell)
    if chefs < most_chefs:
        yield from (Place("chef", cell) for cell in free(range(rules.ROWS), range(CHEF_COLUMNS)))
    for lane in sorted(lanes, key=lambda lane: lane.firepower):
        for cell in free([lane.row], range(CHEF_COLUMNS, rules.COLUMNS - 3))[:1]:
            iced = any(cat.kind == "ice" for cat in lane.cats)
            kept_back = 150 if chefs >= most_chefs else 0  # the price of a Sleepy Cat
            if purse >= 200 + kept_back:
                yield Place("double" if iced or not lane.firepower else "ice", cell)


class _Lane:
    """One row's mice, nearest first, weighed against its cats."""

    def __init__(self, snapshot: CatsSnapshot, row: int) -> None:
        self.row = row
        self.cats: list[CatState] = [cat for cat in snapshot.cats if cat.cell[1] == row]
        self.mice: list[MouseState] = sorted((m for m in snapshot.mice if row in m.rows), key=lambda m: m.x)
        volleys = (rules.CATS[cat.kind].volley for cat in self.cats)
        #: Damage a beat.
        self.firepower = sum(rules.SHOTS[shot].damage for volley in volleys for shot, _ in volley) / rules.THROW_BEATS
        self._front = max((cat.cell[0] + 1 for cat in self.cats if cat.kind != "sleepy"), default=1) * TILE
        traps = [cat.cell[0] * TILE for cat in self.cats if cat.kind == "sleepy"]
        trapped = self._pack() if self.mice and any(trap < self.mice[0].x for trap in traps) else []
        self.shortfall = 0.0
        owed = 0.0
        self.seconds_left = 1e9
        for mouse in self.mice:
            hp = mouse.hp - rules.POUNCE_DAMAGE if mouse in trapped else mouse.hp
            owed += max(0, hp) / len(mouse.rows)
            beats_left = max(0, mouse.x - self._front) / mouse.speed + 2 * rules.BITE_BEATS
            self.shortfall = max(self.shortfall, owed - self.firepower * beats_left)
            self.seconds_left = min(self.seconds_left, beats_left * rules.BEAT_SECONDS)

    def _pack(self) -> list[MouseState]:
        """The mice close enough behind the first for one pounce to hit them."""
        return [mouse for mouse in self.mice if mouse.x - self.mice[0].x <= TILE // 4]

    def ambush(self) -> Cell | None:
        """The tile for a Sleepy Cat, if there is a pack that is worth one."""
        cell = (min(rules.COLUMNS - 1, (self.mice[0].x - rules.CAT_LEFT) // TILE), self.row)
        worth = sum(min(mouse.hp, rules.POUNCE_DAMAGE) for mouse in self._pack()) >= WORTH_A_POUNCE
        laid = any(cat.kind == "sleepy" and cat.cell[0] <= cell[0] for cat in self.cats)
        return cell if worth and not laid and cell[0] >= 0 else None
