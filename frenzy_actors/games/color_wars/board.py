"""Color Wars' board. It gathers a round's claims from all three colours before it grants any.

That is what keeps a junction from going to whichever message came first.
"""

from collections.abc import Iterable
from typing import assert_never

from ...actors.messages import Address
from ..kit.board import SPAWNER, Cell, Pause, Restart, Restarted, Resume
from ..kit.rounds import Answers, RoundBoard
from . import rules
from .events import Ended, Filled, Hinted, Laid, Planted, Revealed
from .messages import (
    Claim,
    ColorWarsSnapshot,
    Cut,
    Filling,
    Grow,
    Hint,
    Input,
    Lay,
    Laying,
    NewRivals,
    NextLevel,
    Phase,
    Place,
    Plant,
    Reveal,
    Survey,
    Surveyed,
)
from .rules import COLOURS, Colour, Layout, Options
from .survey import survey

_NO_MAP = Surveyed(())


class ColorWarsBoard(RoundBoard[Input]):
    def __init__(self, options: Options) -> None:
        super().__init__()
        self._campaign = options.board is None
        self._level = options.level
        #: The level as the spawner laid it out, and as it is after any cut.
        self._laying = Laying(Layout(()))
        self._field = self._layout
        self._cut: Cell | None = None
        self._phase: Phase = "preparing"
        #: Each line cell's colour, or None while it is grey.
        self._owners: dict[Cell, Colour | None] = {}
        self._fillings: list[Filling] = []
        self._map = _NO_MAP
        self._hint: tuple[Cell, ...] = ()
        self._hinted_cut: Cell | None = None
        self._new_rivals = False
        self._round = 0
        self._score = 0
        self._points = 0
        self._best_cells = 0
        self._round_at = 0.0
        self._cut_at = 0.0
        #: Whether this level has scored.
        self._scored = False
        #: Whether its map has been seen.
        self._unranked = False

    def on_start(self) -> None:
        self.open_round({SPAWNER: Lay(self._level)})

    @property
    def ended(self) -> bool:
        return self._phase in ("won", "lost")

    @property
    def _layout(self) -> Layout:
        return self._laying.layout

    def snapshot(self) -> ColorWarsSnapshot:
        return ColorWarsSnapshot(
            at=self.now,
            status=self._phase if self.ended else "running",
            paused=self.paused,
            notice=self.notice,
            phase=self._phase,
            level=self._level if self._campaign else None,
            score=self._score,
            points=self._points,
            rows=self._field.rows,
            fillings=tuple(self._fillings),
            round=self._round,
            round_at=self._round_at,
            prospects=self._map.prospects,
            unranked=self._unranked,
            stars=self._stars() if self._phase == "won" else 0,
            best_cells=self._best_cells,
            seed=self._laying.seed,
            cut=self._cut,
            cut_at=self._cut_at,
            best_cut=self._map.cut or self._hinted_cut,
            hint=self._hint,
            new_rivals=self._new_rivals,
        )

    def period(self) -> float | None:
        return rules.ROUND_SECONDS if self._phase == "racing" and not self.paused else None

    def handle_input(self, message: Input) -> None:
        match message:
            case Place():
                self._place(message.cell)
            case Cut():
                self._cut_out(message.cell)
            case Pause() | Resume():
                self.pause_or_resume(message)
            case Restart():
                self.announce(Restarted())
                self._set_up()
            case NewRivals() if self._phase == "lost":
                self._new_rivals = True
                self.open_round({SPAWNER: Lay(self._level)})
            case Reveal() if self._phase == "lost":
                self.open_round({SPAWNER: Survey()})
            case NewRivals() | Reveal():
                self.refuse("That is for after a loss")
            case Hint() if self._phase != "choosing" or self.paused:
                self.refuse("A hint is for when it is your move")
            case Hint():
                if not self._hint:
                    self.open_round({SPAWNER: Survey()})
            case NextLevel() if self._phase == "won" and self._campaign:
                self._level += 1
                self._scored = False
                self._unranked = False
                self._new_rivals = False
                self.open_round({SPAWNER: Lay(self._level)})
            case NextLevel():
                self.refuse("Win this level first" if self._campaign else "A board file is one level")
            case _:
                assert_never(message)

    def tick(self) -> None:
        latest = {each.colour: each.cells for each in self._fillings[-3:] if each.round == self._round}
        self._round += 1
        self.open_round({colour: Grow(latest.get(colour, ())) for colour in COLOURS})

    def settle(self, answers: Answers) -> None:
        match answers.get(SPAWNER):
            case Laying() as laying:
                self._laying = laying
                self._map = _NO_MAP
                self._hint = ()
                self._hinted_cut = None
                self._set_up()
            case Surveyed() as surveyed if self._phase == "choosing":
                self._give_hint(surveyed)
            case Surveyed() as surveyed:
                self._map = surveyed
                self._unranked = True
                self.announce(Revealed())
            case _:
                for colour in COLOURS:
                    claim = answers[colour]
                    assert isinstance(claim, Claim)
                    self._grant(colour, claim.cells)
                if not self._can_grow():
                    self._end()

    def _give_hint(self, surveyed: Surveyed) -> None:
        best = max((each for each in surveyed.prospects if each.wins), key=lambda each: each.cells, default=None)
        if best is None:
            self.refuse("No start wins this board, so there is no hint")
            return
        self._hint = rules.stretch_around(best.cell, {each.cell for each in surveyed.prospects}, self.random)
        self._hinted_cut = surveyed.cut
        self.announce(Hinted(self._hint))

    def _stars(self) -> int:
        return rules.stars(self._count("orange"), self._best_cells, hinted=bool(self._hint))

    def _grant(self, colour: Colour, claimed: Iterable[Cell]) -> None:
        if cells := tuple(cell for cell in claimed if self._owners[cell] is None):
            self._paint(colour, cells)
            self.announce(Filled(colour, self._round, cells))

    def _paint(self, colour: Colour, cells: tuple[Cell, ...]) -> None:
        self._owners.update(dict.fromkeys(cells, colour))
        self._fillings.append(Filling(colour, self._round, cells))
        self._round_at = self.now

    def _can_grow(self) -> bool:
        front = (cell for each in self._fillings[-3:] if each.round == self._round for cell in each.cells)
        return any(self._owners.get(beyond, "") is None for cell in front for beyond in rules.neighbours(cell))

    def _set_up(self) -> None:
        layout = self._layout
        self._field = layout
        self._cut = None
        self._best_cells = 0
        self._owners = dict.fromkeys(rules.line_cells(layout.rows))
        self._fillings = []
        self._round = 0
        self._points = 0
        self._phase = "choosing"
        self.announce(Laid(self._level if self._campaign else None, layout.rows))
        assert layout.blue is not None
        assert layout.pink is not None
        self._plant("blue", layout.blue)
        self._plant("pink", layout.pink)

    def _plant(self, colour: Colour, cell: Cell) -> None:
        self._paint(colour, (cell,))
        self.announce(Planted(colour, cell))
        self.send(Address(colour), Plant(self._field.rows))

    def _place(self, clicked: Cell) -> None:
        if self._phase == "choosing" and (cell := self._grey_cell_near(clicked, "placed")) is not None:
            self._phase = "racing"
            self._plant("orange", cell)

    def _cut_out(self, clicked: Cell) -> None:
        self.refuse("Cutting is for the mode called Cuts")

    def _grey_cell_near(self, clicked: Cell, action: str) -> Cell | None:
        """The cell that a click means. If there is none, the player is told why."""
        cell = rules.snap(clicked, self._owners)
        if self.paused:
            self.refuse(f"Nothing is {action} while the game is paused")
        elif cell is None:
            self.refuse("That is too far from any line")
        elif (owner := self._owners[cell]) is not None:
            self.refuse(f"{owner.title()} starts there: pick a grey cell")
        else:
            return cell
        return None

    def _count(self, colour: Colour) -> int:
        return list(self._owners.values()).count(colour)

    def _end(self) -> None:
        winner = max(reversed(COLOURS), key=self._count)
        if winner == "orange":
            self._best_cells = max([self._laying.best, *(each.cells for each in survey(self._field) if each.wins)])
            if not (self._scored or self._unranked):
                self._points = 100 * self._count("orange") // len(self._owners)
                self._scored = True
                self._score += self._points
        self._phase = "won" if winner == "orange" else "lost"
        self.announce(Ended(self._phase, winner, self._points, self._score))
