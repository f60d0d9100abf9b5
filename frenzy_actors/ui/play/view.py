"""The view actor. Its loop runs on the main thread, a frame at a time.

It never reads the board. It keeps one `Look` outstanding, shows the latest snapshot that came back,
and forwards input to the player actor.
"""

from abc import abstractmethod

from ...actors.actor import Actor
from ...actors.messages import Message
from ...actors.schedulers.live import RealTime
from ...core.process.tuning import one_core
from ...games.kit.arcade import Arcade
from ...games.kit.board import BOARD, PLAYER, BoardSnapshot, Look
from ..kit.theme import NOTICE_SECONDS
from ..store.ledger import Ledger


class View(Actor[BoardSnapshot]):
    look_seconds = 0.0

    def __init__(self, game: Arcade, scheduler: RealTime, ledger: Ledger) -> None:
        super().__init__()
        self.snapshot: BoardSnapshot | None = None
        self._game = game
        self._scheduler = scheduler
        self.ledger = ledger
        self._looking = False
        scheduler.host("view", self)

    @abstractmethod
    def present(self) -> None:
        """Forward any input, and draw the latest snapshot."""

    @abstractmethod
    def rest(self) -> None:
        """Wait until the next frame is due."""

    def receive(self, message: BoardSnapshot) -> None:
        self.snapshot = message
        self._looking = False

    def run(self) -> None:
        """Start the game, and watch it."""
        with one_core():
            self._scheduler.start()
        self.watch()

    def watch(self) -> None:
        """Show the run until it ends or the player leaves."""
        scheduler = self._scheduler
        next_look = 0.0
        while not scheduler.ended():
            scheduler.pump()
            self._keep_records(leaving=False)
            self.present()
            if not self._looking and scheduler.now() >= next_look:
                self._looking = True
                next_look = scheduler.now() + self.look_seconds
                scheduler.post(self.name, BOARD, Look())
            self.rest()
        scheduler.pump()
        self._keep_records(leaving=True)

    def forward(self, message: Message) -> None:
        self._scheduler.post(self.name, PLAYER, message)

    def leave(self) -> None:
        self._scheduler.interrupt()

    @property
    def notice(self) -> str | None:
        """The board's latest refusal, while it is fresh."""
        notice = self.snapshot and self.snapshot.notice
        return notice.text if notice and self._scheduler.now() - notice.at < NOTICE_SECONDS else None

    def _keep_records(self, *, leaving: bool) -> None:
        if self.snapshot is not None:
            self.ledger.note(self.snapshot, leaving=leaving)
