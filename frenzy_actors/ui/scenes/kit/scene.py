"""What a game's scene is: a way to draw any snapshot at any time.

A scene keeps no history. All motion is worked out from the times in the snapshot, which is why the
replay window can show the same scene backward.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from pygame import Rect

from ....actors.messages import Message
from ....games.kit.arcade import Arcade
from ....games.kit.board import BoardSnapshot, TogglePause
from ....games.kit.records import Footage
from ...audio.music import Layers
from ...audio.sounds import Sound
from ...kit import theme
from ...kit.canvas import Canvas, Size, lettering
from ...kit.widgets import ENTER, Act, Controls, Position
from ...store.ledger import Ledger

Shown = TypeVar("Shown", bound=BoardSnapshot)

FOOT_HEIGHT = 34


@dataclass(frozen=True)
class Frame:
    """All that a scene has to draw with."""

    canvas: Canvas
    controls: Controls
    now: float
    seed: int
    send: Callable[[Message], None] = lambda message: None
    quit: Act = lambda: None
    best: int = 0
    reduced_motion: bool = False
    #: Ends this game, and begins another in the same window.
    switch: Callable[[Arcade], None] = lambda game: None
    #: False in a replay, where nothing is asked of the viewer.
    live: bool = True
    #: Whether there is a game to lose, so that a key which would end it asks first.
    under_way: bool = False
    #: The records that this game is setting. None in a replay.
    ledger: Ledger | None = None
    #: Whether the game is paused only because something lies over it.
    covered: bool = False
    again: Act = lambda: None
    to_menu: Act = lambda: None
    #: Shows the loss in slow motion.
    look_back: Act = lambda: None
    #: Shows a kept run, or with None this one.
    watch: Callable[[Footage | None], None] = lambda footage: None
    #: Why this run cannot be watched, if it cannot.
    unwatchable: str | None = None

    @property
    def ranked(self) -> bool:
        return self.ledger is not None and self.ledger.ranked

    def asks(self, question: str) -> str | None:
        return question if self.under_way else None

    def sends(self, message: Message) -> Act:
        return partial(self.send, message)

    def progress(self, since: float, seconds: float) -> float:
        """How far an animation has come, from 0 to 1."""
        return 1.0 if self.reduced_motion else min(1.0, max(0.0, (self.now - since) / seconds))

    def pause_box(self, rect: Rect, paused: bool) -> None:
        toggle = self.sends(TogglePause())
        self.controls.button(self.canvas, rect, "Pause", toggle, ("p", "space"), checked=paused)

    def quit_button(self, rect: Rect) -> None:
        self.controls.button(self.canvas, rect, "Quit", self.quit, ("q",), asks=self.asks("Quit, and end this game?"))

    def watch_button(self, rect: Rect, label: str = "Watch", size: float = theme.BODY) -> None:
        self.controls.button(self.canvas, rect, label, partial(self.watch, None), ("t",), self.unwatchable, size=size)

    def replay_buttons(self, row: Rect, *, lost: bool, size: float = theme.BODY) -> None:
        """For the end of a game."""
        if lost:
            slow, row = self.canvas.split(row, 1.4, 1)
            self.controls.button(self.canvas, slow, "Slow motion", self.look_back, ("b", "pad y"), size=size)
        self.watch_button(row, size=size)

    def take_controls(self) -> None:
        """Put the game's controls out of reach, behind a card that comes before or after it."""
        self.controls.clear()
        self.controls.key(("q",), self.quit)

    def menu_button(self, rect: Rect) -> None:
        self.controls.button(self.canvas, rect, "Menu", self.to_menu, ("escape",), name="To the menu")

    def curtain(self, over: Rect, heading: str, colour: str, height: float) -> Rect:
        """Dim the screen behind a card with a heading, and return the room under that."""
        canvas = self.canvas
        canvas.wash(canvas.area, theme.VEIL)
        room = canvas.dialog(over, 640, height, colour)
        canvas.text(heading, canvas.cut_top(room, 44).center, theme.TITLE, colour, "center", room.width)
        return room

    def go_button(self, room: Rect, label: str, act: Act) -> None:
        """The buttons of the card that comes before a game, at the bottom of its room."""
        row = Rect(0, 0, self.canvas.px(400), self.canvas.px(44))
        row.midbottom = room.midbottom
        go, leave = self.canvas.split(row, 1.8, 1)
        self.take_controls()
        self.controls.button(self.canvas, go, label, act, ENTER, primary=True, size=theme.LARGE)
        self.menu_button(leave)

    def paused_veil(self, over: Rect) -> None:
        if self.covered:
            return
        self.canvas.wash(over, "#0a0d1c70")
        word = lettering("Paused", self.canvas.px(84), theme.TEXT)
        self.canvas.put(word, over.center, alpha=0.5)  # see-through, since a scene can be set up under it


@dataclass(frozen=True)
class Culprit:
    """The piece that a game was lost to, by its actor's name, and what it did."""

    name: str
    caption: str
    #: The player's own piece, which the words must not hide.
    victim: str | None = None


class Scene(ABC, Generic[Shown]):
    #: The size that the scene's measurements assume: the whole window but for its foot.
    design: Size = (theme.DESIGN[0], theme.DESIGN[1] - FOOT_HEIGHT)
    #: The keys that no button shows, for the foot of the window.
    hint: str
    #: How to play, and then each key with what it does, for the help overlay.
    how_to_play: str
    keys: Sequence[tuple[str, str]]
    pad = "The stick or the cross steers; A is Enter, B is Esc, Start pauses"
    #: Whether a game may be restarted while it is under way.
    restarts = False
    #: How long before a loss its slow motion begins.
    last_seconds = 2.0
    #: The speed of that slow motion.
    slow_motion = 0.25
    #: How long before its end a game that has ended is taken up again.
    rewind_seconds = 3.0
    #: False for a scene that is only watched: it has no pause, no sound and no menu to go back to.
    playable = True
    #: The least time between two snapshots, for a game whose snapshots are costly.
    look_seconds = 0.0
    #: No animation outlasts its cause by more than this. After it the picture is still, and is not redrawn.
    linger_seconds = 1.0

    def __init__(self) -> None:
        #: Where each piece was last drawn, by its actor's name.
        self.spots: dict[str, Rect] = {}

    @abstractmethod
    def draw(self, frame: Frame, snapshot: Shown) -> None:
        """Draw, declare the controls and fill in `spots`."""

    def touch_up(self, frame: Frame, snapshot: Shown) -> bool:
        """Bring the last picture up to date in place, if that is much cheaper than drawing it anew."""
        return False

    def look_around(self, controls: Controls) -> None:
        """Declare the controls that only move the camera, and so work in a replay too."""

    def under_way(self, snapshot: Shown) -> bool:
        return self.playable and snapshot.status == "running"

    def sounds(self, before: Shown, after: Shown) -> Iterator[Sound]:
        """The sounds of whatever happened between two snapshots."""
        if after.status != before.status and after.status != "running":
            yield "win" if after.status == "won" else "loss"
        if after.notice not in (None, before.notice):
            yield "refusal"

    def layers(self, snapshot: Shown) -> Layers:
        """What the music adds to its tune just now."""
        return {}

    def culprit(self, snapshot: Shown) -> Culprit | None:
        """For the snapshot with which a game ends."""
        return None

    def is_in_time(self, snapshot: Shown) -> bool:
        """Whether the player can still change how the game ends."""
        return True

    def time_lost(self, before: Shown, after: Shown) -> float:
        """How much longer than it should have the game took between two snapshots, if it plays in rounds."""
        return 0.0

    def piece_at(self, position: Position | None) -> str | None:
        if position is None:
            return None
        return next((name for name, spot in reversed(self.spots.items()) if spot.collidepoint(position)), None)

    def name_piece(self, canvas: Canvas, position: Position | None) -> None:
        if (name := self.piece_at(position)) is not None:
            canvas.tag(name, self.spots[name].midtop)


AnyScene = Scene[Any]
