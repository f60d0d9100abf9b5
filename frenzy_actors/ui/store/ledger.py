"""What a game that is being played adds to the saves: best scores, opened levels, stars and top-ten rows."""

from collections.abc import Mapping, Sequence
from datetime import date

from msgspec.structs import replace

from ...games.kit.arcade import Arcade
from ...games.kit.board import BoardSnapshot
from ...games.kit.records import Footage, Rating, Run
from .saves import Saves


class Ledger:
    def __init__(self, game: Arcade, saves: Saves, *, ranked: bool = True) -> None:
        """With nothing to keep them under, the records last for this game.

        A run that is not `ranked`, such as a bot's, reads the records and adds nothing to them.
        """
        self._game = game
        self._saves = saves if game.campaign or game.score_key else Saves.in_memory()
        self._campaign = game.campaign or ""
        self._key = game.score_key or ""
        self.ranked = ranked
        #: The file in which this run is being kept, if it is.
        self.file: str | None = None
        #: The run's time at which the latest game began.
        self.since = 0.0
        #: The points that the latest win added to the campaign's, and the rating that its level had before.
        self.gained = 0
        self.rating_before: Rating | None = None
        #: Where the latest run came in the table.
        self.place: int | None = None
        self._win: object = None
        self._run: Run | None = None
        self._entered = False
        self._over = False

    @property
    def ratings(self) -> Mapping[int, Rating]:
        return self._saves.ratings(self._campaign)

    @property
    def points(self) -> int:
        """The campaign's score, which is each level's best, added up."""
        return sum(rating.points for rating in self.ratings.values())

    @property
    def table(self) -> Sequence[Run]:
        return self._saves.table(self._key)

    def note(self, snapshot: BoardSnapshot, *, leaving: bool = False) -> None:
        """Call this with each snapshot, as often as you like."""
        game = self._game
        was_over = self._over
        self._over = snapshot.status != "running"
        if was_over and not self._over:
            self.since = snapshot.at
        if not self.ranked:
            return
        self._saves.offer_score(game.score_key, game.score(snapshot, leaving=leaving), self._footage)
        if (win := game.level_won(snapshot)) != self._win:
            self._win = win
            if win is not None:
                self._note_win(*win)
        if (run := game.run_so_far(snapshot)) is not None:
            self._note_run(run, over=leaving or snapshot.status != "running")

    @property
    def _footage(self) -> Footage | None:
        return None if self.file is None else Footage(self.file, self.since)

    def _note_win(self, level: int, rating: Rating | None) -> None:
        before = self.points
        self.rating_before = self.ratings.get(level)
        self._saves.unlock(self._campaign, level + 1)
        if rating is not None:
            self._saves.rate(self._campaign, level, rating, self._footage)
            self._saves.offer_score(self._game.score_key if self.points else None, self.points, self._footage)
        self.gained = self.points - before

    def _note_run(self, run: Run, *, over: bool) -> None:
        last = self._run
        self._run = run
        if last is not None and run.seconds < last.seconds:  # a restart, which ends the run before it
            self._enter(last)
        if over:
            self._enter(run)
        else:
            self._entered = False
            self.place = None

    def _enter(self, run: Run) -> None:
        if run.score and not self._entered:
            self.place = self._saves.enter_run(
                self._key, replace(run, date=date.today().isoformat(), footage=self._footage)
            )
        self._entered = True
