from frenzy_actors.games.cats_vs_mice.messages import Collect, Place
from frenzy_actors.games.kit.bot import Bot


class Greedy(Bot):
    """Buys only chefs, up to a number, and Single Yarn cats, where the mice outweigh them most."""

    reaction_seconds = 0.5

    def __init__(self, chefs):
        super().__init__()
        self.chefs = chefs

    def choose(self, snapshot):
        taken = {cat.cell for cat in snapshot.cats}
        singles = [sum(cat.kind == "single" and cat.cell[1] == row for cat in snapshot.cats) for row in range(5)]
        threat = [sum(mouse.hp for mouse in snapshot.mice if row in mouse.rows) for row in range(5)]
        chefs = sum(cat.kind == "chef" for cat in snapshot.cats)
        undefended = any(hp and not count for hp, count in zip(threat, singles, strict=True))
        if chefs < self.chefs and not (undefended and chefs >= 2):
            kind, cells = "chef", [(column, row) for column in range(9) for row in range(5)]
        else:
            rows = sorted(range(5), key=lambda row: 300 * singles[row] - threat[row])
            kind, cells = "single", [(column, row) for row in rows for column in range(self.chefs // 5, 9)]
        return [Collect(), *[Place(kind, cell) for cell in cells if cell not in taken][:1]]

    def go_on(self, snapshot):
        return None
