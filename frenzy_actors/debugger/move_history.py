"""A person's way through a run: the moves so far, with undo and hints."""

from ..core.choice import Choice
from .driver import Driver
from .picture import Picture
from .solving import shortest_win


class MoveHistory:
    """It keeps each picture, so an undo takes no time however long the run is."""

    def __init__(self, driver: Driver) -> None:
        self.driver = driver
        self.moves: list[Choice] = []
        self.hinted = False
        self._pictures = [driver.picture([])]

    @property
    def picture(self) -> Picture:
        return self._pictures[-1]

    def make(self, move: Choice) -> None:
        self._pictures.append(self.driver.picture([*self.moves, move]))
        self.moves.append(move)

    def undo(self) -> None:
        if self.moves:
            del self.moves[-1]
            del self._pictures[-1]

    def reset(self) -> None:
        """Begin afresh, as if no hint had been given."""
        del self.moves[:]
        del self._pictures[1:]
        self.hinted = False

    def hint(self) -> list[Choice] | None:
        """The shortest win from here, if any is left."""
        self.hinted = True
        return shortest_win(self.driver, self.moves)

    def stars(self, par: int) -> int:
        """One for the win, one for making par, and one for needing no hint."""
        return 0 if self.picture.broken is None else 1 + (len(self.moves) <= par) + (not self.hinted)
