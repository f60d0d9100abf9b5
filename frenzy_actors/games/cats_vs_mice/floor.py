"""The kitchen floor: positions, HP, shots and the purse. Plain code, with no actors.

Each change appends its events to `events`, for the board to announce. Mice are kept by name and in
order of age, never by position, so two on the very same spot are still two.
"""

from collections import deque

from msgspec.structs import replace

from ...actors.messages import Event
from ..kit.board import Cell
from . import events, rules
from .level import Entry
from .messages import CatState, Flourish, MouseState, ShotState, VacuumState
from .rules import CAT_CENTRE, CAT_LEFT, CAT_RIGHT, TILE

FLOURISHES_KEPT = 80


class Floor:
    def __init__(self, cheese: int) -> None:
        self.purse = cheese
        self.beaten = 0
        self.cats: dict[Cell, CatState] = {}
        self.mice: dict[str, MouseState] = {}
        self.vacuums: dict[str, VacuumState] = {}
        self.shots: list[ShotState] = []
        self.piles: dict[Cell, int] = {}
        self.flourishes: deque[Flourish] = deque(maxlen=FLOURISHES_KEPT)
        self.events: list[Event] = [events.Opened(cheese)]
        #: The run's time, for the view's sake alone.
        self.now = 0.0
        self._thrown = 0

    # What the pieces are shown

    def gap(self, mouse: MouseState) -> int | None:
        """How far a mouse can walk before it touches a cat, if there is one in its way."""
        cats = self._next_cats(mouse)
        return max(0, mouse.x - max(cat.cell for cat in cats)[0] * TILE - CAT_RIGHT) if cats else None

    def cat_in_reach(self, mouse: MouseState) -> CatState | None:
        for cat in self._next_cats(mouse):
            if mouse.x <= cat.cell[0] * TILE + CAT_RIGHT:
                return cat
        return None

    def is_touched(self, cat: CatState) -> bool:
        left = cat.cell[0] * TILE
        return bool(self._mice_within(cat.cell[1], left + CAT_LEFT, left + CAT_RIGHT))

    def furthest_tails(self) -> dict[int, int]:
        """For each row that has mice, the tail that is furthest to the right."""
        tails: dict[int, int] = {}
        for mouse in self.mice.values():
            for row in mouse.rows:
                tails[row] = max(tails.get(row, rules.FEAST), mouse.x + mouse.length)
        return tails

    def _next_cats(self, mouse: MouseState) -> list[CatState]:
        """In each of its rows, the right-most cat that the mouse has not left behind."""
        cats = []
        for row in mouse.rows:
            column = (mouse.x + mouse.length - CAT_LEFT) // TILE
            while column >= 0 and (column, row) not in self.cats:
                column -= 1
            if column >= 0:
                cats.append(self.cats[column, row])
        return cats

    def _mice_within(self, row: int, left: int, right: int) -> list[MouseState]:
        return [m for m in self.mice.values() if m.x <= right and m.x + m.length >= left and row in m.rows]

    def _mice_met(self, row: int, start: int, end: int) -> list[MouseState]:
        """The mice that a point going from `start` to `end` meets, in a beat in which they walked too."""
        return [m for m in self.mice.values() if m.x <= end and m.was + m.length >= start and row in m.rows]

    # The steps of a beat

    def walk(self, name: str, distance: int) -> None:
        mouse = self.mice[name]
        self.mice[name] = replace(mouse, x=mouse.x - distance, was=mouse.x)
        if distance:
            self.events.append(events.Walked(name, mouse.x - distance))

    def fly_shots(self) -> None:
        flying = []
        nearest = min((mouse.x for mouse in self.mice.values()), default=rules.FAR_END)
        for shot in self.shots:
            end = shot.x + rules.SHOT_SPEED
            if end >= nearest and (met := self._mice_met(shot.row, shot.x, min(end, rules.FAR_END))):
                self._hit(shot, min(met, key=lambda mouse: max(mouse.x, shot.x)))  # min keeps the older
            elif end <= rules.FAR_END:
                flying.append(replace(shot, x=end, was=shot.x))
        self.shots = flying

    def sweep(self, name: str, distance: int) -> None:
        vacuum = self.vacuums[name]
        start = vacuum.x or 0
        end = min(start + distance, rules.FAR_END)
        self.vacuums[name] = replace(vacuum, x=end, was=start)
        self.events.append(events.Swept(name, vacuum.row, end))
        if vacuum.x is None:
            self._flourish("vacuum", vacuum.row, 0)
            return
        for mouse in self._mice_met(vacuum.row, start, end):
            self._beat(mouse, "vacuum")
        if end == rules.FAR_END:
            del self.vacuums[name]
            self.events.append(events.Left(name, "finished"))

    def pounce(self, cat: CatState) -> None:
        column, row = cat.cell
        for mouse in self._mice_within(row, column * TILE, (column + 1) * TILE):
            hp = max(0, mouse.hp - rules.POUNCE_DAMAGE)
            self.events.append(events.Pounced(cat.name, mouse.name, hp))
            self._wound(replace(mouse, hp=hp), "pounce")
        self.take_cat(cat, "pounced")

    def bite(self, name: str, victim: str) -> None:
        mouse = self.mice[name]
        cat = self.cat_in_reach(mouse)
        if cat is None or cat.name != victim:  # another mouse has just finished it
            return
        hp = max(0, cat.hp - rules.MICE[mouse.kind].bite)
        self.mice[name] = replace(mouse, bit_at=self.now)
        self.cats[cat.cell] = replace(cat, hp=hp)
        self.events.append(events.Bit(name, cat.name, hp))
        self._flourish("bite", cat.cell[1], cat.cell[0] * TILE + CAT_RIGHT)
        if hp == 0:
            self.take_cat(cat, "beaten")

    def enter(self, name: str, entry: Entry) -> None:
        kind = rules.MICE[entry.kind]
        x = rules.MOUSE_HOLE
        rows = kind.rows(entry.row)
        self.mice[name] = MouseState(name, entry.kind, rows, x, x, kind.length, kind.hp, kind.speed)
        self.events.append(events.Entered(name, entry.kind, rows, x, kind.length))

    def throw(self, cat: CatState) -> None:
        self.cats[cat.cell] = replace(cat, acted_at=self.now)
        for kind, ahead in rules.CATS[cat.kind].volley:
            self._thrown += 1
            x = cat.cell[0] * TILE + CAT_CENTRE + ahead
            self.shots.append(ShotState(self._thrown, kind, cat.cell[1], x, x))
            self.events.append(events.Threw(cat.name, self._thrown))

    def cook(self, cat: CatState) -> None:
        self.cats[cat.cell] = replace(cat, acted_at=self.now)
        self.piles[cat.cell] = self.piles.get(cat.cell, 0) + rules.CHEESE_DROP
        self.events.append(events.Cooked(cat.name, rules.CHEESE_DROP))

    # The player's input

    def objection_to(self, kind: str, cell: Cell) -> str | None:
        if kind not in rules.CATS or not (0 <= cell[0] < rules.COLUMNS and 0 <= cell[1] < rules.ROWS):
            return "There is no such cat or tile"
        if cell in self.cats:
            return "That tile has a cat already"
        cat = rules.CATS[kind]
        return f"{cat.title} costs {cat.price}, and you have {self.purse}" if cat.price > self.purse else None

    def pay(self, amount: int) -> None:
        self.purse -= amount
        self.events.append(events.Paid(amount, self.purse))

    def place(self, name: str, kind: str, cell: Cell) -> None:
        self.cats[cell] = CatState(name, kind, cell, rules.CAT_HP, self.now)
        self.events.append(events.Placed(name, kind, cell))
        self._flourish("placed", cell[1], cell[0] * TILE + CAT_CENTRE)

    def collect(self, cell: Cell) -> None:
        if amount := self.piles.pop(cell, 0):
            self.purse += amount
            self.events.append(events.Collected(cell, amount, self.purse))
            self._flourish("collected", cell[1], cell[0] * TILE + CAT_CENTRE, amount)

    def take_cat(self, cat: CatState, reason: events.Reason) -> None:
        del self.cats[cat.cell]
        self.events.append(events.Left(cat.name, reason))
        self._flourish("pounce" if reason == "pounced" else "gone", cat.cell[1], cat.cell[0] * TILE + CAT_CENTRE)

    def _hit(self, shot: ShotState, mouse: MouseState) -> None:
        kind = rules.SHOTS[shot.kind]
        hp = max(0, mouse.hp - kind.damage)
        self.events.append(events.Hit(mouse.name, shot.number, hp))
        self._flourish(shot.kind, shot.row, max(mouse.x, shot.x))
        self._wound(replace(mouse, hp=hp, speed=max(rules.SLOWEST, mouse.speed - kind.slows)), "shot")

    def _wound(self, mouse: MouseState, by: events.Weapon) -> None:
        self.mice[mouse.name] = replace(mouse, hit_at=self.now)
        if mouse.hp == 0:
            self._beat(mouse, by)

    def _beat(self, mouse: MouseState, by: events.Weapon) -> None:
        del self.mice[mouse.name]
        self.beaten += 1
        self.events.append(events.Beaten(mouse.name, by))
        self._flourish("beaten", mouse.rows[0], mouse.x + mouse.length // 2)

    def _flourish(self, kind: str, row: int, x: int, amount: int = 0) -> None:
        number = self.flourishes[-1].number + 1 if self.flourishes else 1
        self.flourishes.append(Flourish(number, kind, row, x, self.now, amount))
