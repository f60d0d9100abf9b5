"""The board, the spawner and the bot of Cuts. The colours are those of the classic game."""

from collections.abc import Sequence

from ....actors.messages import Address, Message
from ...kit.board import Cell
from ..board import ColorWarsBoard
from ..bot import ColorWarsBot
from ..events import CellCut
from ..messages import ColorWarsSnapshot, Cut, Laying, Place, Plan, Plant, Surveyed
from ..rules import Layout, without
from ..spawner import Spawner
from ..survey import survey
from .plans import best_plan, make_level


class CutsBoard(ColorWarsBoard):
    def _cut_out(self, clicked: Cell) -> None:
        if self._phase != "choosing":
            self.refuse("A cut is for before the race")
        elif self._cut is not None:
            self.refuse("There is only one cut: Retry takes it back")
        elif list(self._owners.values()).count(None) < 2:
            self.refuse("Orange needs that cell")
        elif (cell := self._grey_cell_near(clicked, "cut")) is not None:
            self._cut = cell
            self._cut_at = self.now
            self._field = without(self._layout, cell)
            del self._owners[cell]
            self.announce(CellCut(cell))
            for rival in ("blue", "pink"):
                self.send(Address(rival), Plant(self._field.rows))


class CutsSpawner(Spawner):
    """Also works out the best plan, against which a win is rated."""

    _plan: Plan

    def _lay(self, level: int) -> Laying:
        layout = super()._lay(level).layout
        self._plan = best_plan(layout)
        return Laying(layout, best=self._plan.cells if self._plan.wins else 0)

    def _deal(self, level: int) -> Laying:
        return Laying(make_level(self._campaign, level))

    def _deal_again(self, level: int) -> Laying:
        """Few starts on a pattern need a cut, so new rivals come with a new pattern."""
        return Laying(make_level(self.random.randrange(2**32), level))

    def _survey(self) -> Surveyed:
        return Surveyed(survey(without(self._layout, self._plan.cut)), self._plan.cut)


class CutsBot(ColorWarsBot):
    """Makes the best cut, and then places orange as the classic bot does."""

    def choose(self, snapshot: ColorWarsSnapshot) -> Sequence[Message]:
        if snapshot.phase != "choosing" or snapshot.cut is not None:
            return super().choose(snapshot)
        plan = best_plan(Layout(snapshot.rows, snapshot.start("blue"), snapshot.start("pink")))
        return [Place(plan.start) if plan.cut is None else Cut(plan.cut)]
