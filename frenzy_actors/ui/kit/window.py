"""The one window, which stays open from game to game."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import pygame

from ...core.errors import BadInput
from . import theme
from .canvas import Size, forget_drawings, shape
from .gamepad import Gamepads
from .held import REPEAT_AFTER_SECONDS, REPEAT_EVERY_SECONDS, HeldKeys
from .widgets import Controls, Position

FRAME_SECONDS = 1 / 60
#: Even when frames are slow, the actors get this long between two of them.
SHORTEST_REST = 0.004
SMALLEST = (700, 420)
USUAL = (1280, 820)
#: The room that a title bar and borders need.
_FRAME = (16, 44)

#: Whether each of these events leaves the window out of sight.
_SHOWN_OR_HIDDEN = {
    pygame.WINDOWMINIMIZED: True,
    pygame.WINDOWHIDDEN: True,
    pygame.WINDOWRESTORED: False,
    pygame.WINDOWMAXIMIZED: False,
    pygame.WINDOWSHOWN: False,
}

_ICON = f'<circle cx="50" cy="50" r="46" fill="{theme.YELLOW}"/><path d="M38 74V28h16a14 14 0 0 1 0 28H38" fill="none" stroke="{theme.INK}" stroke-width="11"/>'  # noqa: E501


class NoDisplay(Exception):
    """There is no screen on which anyone would see a window."""


@contextmanager
def stderr_muted() -> Iterator[None]:
    """Discard what C libraries print on standard error while they probe for devices."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def opening_size(desktop: Size) -> Size:
    """The usual size, larger on a screen of many pixels, and never more than fits."""
    scale = max(1.0, desktop[1] / 1200)
    height = min(USUAL[1] * scale, max(0.86 * desktop[1], theme.DESIGN[1]), desktop[1] - _FRAME[1])
    return round(min(USUAL[0] * scale, desktop[0] - _FRAME[0])), round(height)


class Window:
    """Connects to the display. Nothing appears until `show`."""

    def __init__(self) -> None:
        assert threading.current_thread() is threading.main_thread(), "macOS allows SDL nowhere else"
        if not getattr(pygame, "IS_CE", False):
            raise BadInput(
                "plain pygame has overwritten pygame-ce. "
                "Run: pip uninstall pygame pygame-ce, and then: pip install pygame-ce"
            )
        try:
            with stderr_muted():
                pygame.display.init()
        except pygame.error as error:
            raise NoDisplay from error
        driver = pygame.display.get_driver()
        if driver in ("dummy", "offscreen", "evdev") and driver not in os.environ.get("SDL_VIDEODRIVER", ""):
            pygame.display.quit()
            raise NoDisplay
        if driver == "x11":
            # Otherwise SDL makes the window a second time for OpenGL, which may be emulated and slow.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        pygame.font.init()
        pygame.key.set_repeat(round(1000 * REPEAT_AFTER_SECONDS), round(1000 * REPEAT_EVERY_SECONDS))
        self.desktop: Size = pygame.display.get_desktop_sizes()[0]
        #: Set when the player wants to quit altogether.
        self.closed = False
        self.full_screen = False
        self.minimized = False
        self._held = HeldKeys()
        self._gamepads = Gamepads()
        self._window: pygame.Window | None = None
        self._next_frame = 0.0

    @property
    def surface(self) -> pygame.Surface:
        assert self._window is not None
        return self._window.get_surface()

    def show(self, title: str) -> None:
        """Open the window, or give it a new title. Its size is the player's from then on."""
        if self._window is None:
            size = opening_size(self.desktop)
            with stderr_muted():
                self._window = pygame.Window(title, size, resizable=True, allow_high_dpi=True)
                self._window.get_surface()
            self._window.minimum_size = (min(SMALLEST[0], size[0]), min(SMALLEST[1], size[1]))
            self._window.set_icon(shape(_ICON, (64, 64)))
            pygame.key.start_text_input()  # or a key's event would not say what it types
        self._window.title = title

    def set_full_screen(self, full_screen: bool) -> None:
        assert self._window is not None
        if full_screen != self.full_screen:
            self.full_screen = full_screen
            if full_screen:
                self._window.set_fullscreen(desktop=True)
            else:
                self._window.set_windowed()

    def poll(self, controls: Controls, after_key: Callable[[], None] = lambda: None) -> bool:
        """Pass this frame's events to the controls, and return whether there were any."""
        controls.held = self._held  # a key stays down from one screen to the next
        events = pygame.event.get()
        for event in events:
            if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
                self.closed = True
            elif event.type in _SHOWN_OR_HIDDEN:
                self.minimized = _SHOWN_OR_HIDDEN[event.type]
            else:
                if "pos" in event.dict:
                    event.pos = self._in_pixels(event.pos)
                controls.handle(event)
                if event.type == pygame.KEYDOWN:
                    after_key()
                for name, down in self._gamepads.changes(event):
                    controls.handle_pad(name, down)
                    after_key()
        return controls.tick(time.monotonic()) or bool(events)

    def _in_pixels(self, position: Position) -> Position:
        """On a high-density screen the pointer is measured in points, each of several pixels."""
        assert self._window is not None
        width, height = self._window.size
        surface = self.surface
        return position[0] * surface.width // width, position[1] * surface.height // height

    def flip(self) -> None:
        assert self._window is not None
        self._window.flip()

    def wait_for_frame(self, announce: Callable[[float], None] = lambda seconds: None) -> None:
        """Sleep until the next frame is due, having told `announce` how long that will be."""
        now = time.monotonic()
        self._next_frame = max(self._next_frame + FRAME_SECONDS, now + SHORTEST_REST)
        announce(self._next_frame - now)
        time.sleep(max(0.0, self._next_frame - time.monotonic()))

    def close(self) -> None:
        forget_drawings()
        if self._window is not None:
            self._window.destroy()
        pygame.quit()
