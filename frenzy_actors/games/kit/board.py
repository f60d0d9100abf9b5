"""What every game's board actor has in common, and the messages that every board takes."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, TypeVar

from ...actors.actor import Actor
from ...actors.drawn import Drawn
from ...actors.messages import Address, Event, Message, Start, Unrecorded
from ...core.text.values import shown

#: A column and a row, from 0 at the top left.
Cell = tuple[int, int]

BOARD = "board"
PLAYER = "player"
SPAWNER = "spawner"


class Look(Message):
    """Asks for a snapshot. The board answers once it has something that the asker has not seen."""


class Pause(Message):
    pass


class TogglePause(Pause):
    """What a key sends: the view's picture may be a frame old, and two quick presses must undo."""


class Resume(Message):
    pass


class Restart(Message):
    pass


class Paused(Event):
    def __str__(self) -> str:
        return "the game was paused"


class Resumed(Event):
    def __str__(self) -> str:
        return "the game was resumed"


class Restarted(Event):
    def __str__(self) -> str:
        return "the game was restarted"


class Notice(Message):
    """Why the board refused some input."""

    text: str
    at: float


class BoardSnapshot(Unrecorded):
    """A picture of a game, for a view or a bot."""

    at: float
    status: str
    paused: bool
    notice: Notice | None

    #: The fields that only the drawing needs, which the debugger leaves out.
    unlisted: ClassVar[tuple[str, ...]] = ("at", "notice")


Played = TypeVar("Played", bound=Message)


class Board(Actor[Played | Look], Drawn):
    """The model: the one actor that changes the game, and shows it to whoever looks.

    A watcher keeps one `Look` outstanding, so one that stalls has at most one snapshot waiting.
    """

    def __init__(self) -> None:
        super().__init__()
        self.paused = False
        self.notice: Notice | None = None
        self._version = 1
        self._shown: dict[str, int] = {}
        self._waiting: list[str] = []

    @abstractmethod
    def play(self, message: Played) -> None:
        """Handle any message but `Look`."""

    @abstractmethod
    def snapshot(self) -> BoardSnapshot:
        """The game as it stands. Changes nothing."""

    @property
    @abstractmethod
    def ended(self) -> bool:
        """Whether the game is over, won or lost, with no input left to apply."""

    @property
    def version(self) -> int:
        """It rises with every change that a snapshot would show."""
        return self._version

    @property
    def presentable(self) -> bool:
        """Whether a snapshot may be taken now."""
        return True

    def shown_fields(self) -> Mapping[str, str]:
        """The snapshot's fields, with the flags last. Pieces are only counted, since the game's picture shows them."""
        snapshot = self.snapshot()
        fields = [
            (name, getattr(snapshot, name)) for name in snapshot.__struct_fields__ if name not in snapshot.unlisted
        ]
        fields.sort(key=lambda field: isinstance(field[1], bool | None))
        return {name: str(len(value)) if type(value) is tuple else shown(value) for name, value in fields}

    def handler_name(self, message_type: str) -> str | None:
        return None if message_type in (Look.__name__, Start.__name__) else "play"

    def receive(self, message: Played | Look) -> None:
        if type(message) is Look:
            self._waiting.append(self.sender)
        else:
            self.play(message)  # type: ignore[arg-type]
            if self._context.events is not None:
                self._version += 1
        if self._waiting and self.presentable:
            self._show()

    def changed(self) -> None:
        """Note a change that no event announces."""
        self._version += 1

    def refuse(self, reason: str) -> None:
        self.notice = Notice(reason, self.now)
        self.changed()

    def pause_or_resume(self, message: Pause | Resume) -> None:
        paused = not self.paused if isinstance(message, TogglePause) else isinstance(message, Pause)
        if paused != self.paused:
            self.paused = paused
            self.announce(Paused() if paused else Resumed())

    def _show(self) -> None:
        behind = [name for name in self._waiting if self._shown.get(name) != self._version]
        if behind:
            snapshot = self.snapshot()
            for name in behind:
                self._shown[name] = self._version
                self._waiting.remove(name)
                self.send(Address(name), snapshot)


AnyBoard = Board[Any]
