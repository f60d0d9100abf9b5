"""Mesa: agents on its own grid, stepped in random order, with no threads and no messages."""

import time
from typing import Any

import mesa
from mesa.discrete_space import CellAgent, OrthogonalVonNeumannGrid

from .walk import stairs


class Enemy(CellAgent):  # type: ignore[misc]
    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.cell = model.grid.select_random_empty_cell()
        self.route = stairs()

    def step(self) -> None:
        if self.cell is None:
            return
        target = self.cell.connections[next(self.route)]
        victims = list(target.agents)
        for victim in victims:
            victim.remove()
        self.cell = target
        self.model.moves += 1
        for _ in victims:
            Enemy(self.model)


class Swarm(mesa.Model):  # type: ignore[misc]
    def __init__(self, enemies: int, size: int) -> None:
        super().__init__()
        self.grid = OrthogonalVonNeumannGrid((size, size), torus=True, random=self.random)
        self.moves = 0
        Enemy.create_agents(self, enemies)

    def step(self) -> None:
        self.agents.shuffle_do("step")


def run(enemies: int, size: int, seconds: float) -> dict[str, float]:
    model = Swarm(enemies, size)
    began = time.perf_counter()
    while time.perf_counter() - began < seconds:
        model.step()
    return {
        "moves_per_second": model.moves / (time.perf_counter() - began),
        "mean_enemies": len(model.agents),
    }
