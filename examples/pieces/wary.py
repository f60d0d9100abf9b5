"""A bot that beats the built-in one: frenzy arena examples/pieces/wary.py builtin

Ours heads for whatever is nearest, and keeps off the cells that arrows point to. This one also goes out of its way for
a shield or a freeze. And once enemies move faster than it does, it keeps a step clear of those that are coming for it.
"""

from frenzy_actors.pieces import STEPS, Bot, BotView, Step

Cell = tuple[int, int]

#: How many steps out of its way a pickup is worth.
WORTH = {"shield": 30, "freeze": 30, "blast": 0}


class Wary(Bot):
    def __init__(self) -> None:
        self.last_seen: dict[str, Cell] = {}
        self.times_outrun = 0

    def step(self, view: BotView) -> Step | None:
        enemies = view.enemies
        leaps = [each for each in enemies if view.distance(each, self.last_seen.get(each.name, each)) > 1]
        self.times_outrun += len(leaps) > len(enemies) / 2
        self.last_seen = {each.name: each for each in enemies}

        landings = {enemy: view.after(arrow, enemy) for enemy, arrow in view.arrows.items()}
        goals: dict[Cell, int] = dict.fromkeys(enemies, 0)
        goals |= {cell: WORTH[kind] for cell, kind in view.pickups.items()}

        def cost(step: Step) -> float:
            cell = view.after(step)
            danger = sum(self.danger(view, cell, enemy, to) for enemy, to in landings.items() if enemy != cell)
            way = min(view.distance(cell, goal) - worth for goal, worth in goals.items())
            return danger + way - 40 * (cell in landings) + self.random.random() / 2

        return min(STEPS, key=cost) if goals else None

    def danger(self, view: BotView, cell: Cell, enemy: Cell, landing: Cell) -> int:
        if landing == cell:
            return 100
        is_a_threat = self.times_outrun > 5 and view.distance(landing) < view.distance(enemy)
        return 3 if is_a_threat and view.distance(landing, cell) == 1 else 0
