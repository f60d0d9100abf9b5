import os
import shutil
import subprocess
from contextlib import contextmanager
from itertools import combinations

import pygame
import pytest

from frenzy_actors.actors.schedulers.threads import ThreadScheduler
from frenzy_actors.cli.windowed import open_desk
from frenzy_actors.ui.kit.canvas import Canvas
from frenzy_actors.ui.play.window_view import WindowView
from frenzy_actors.ui.scenes.catalogue import SCENES
from tests.commands import ended, events_in, eventually, lines_of, started


@pytest.fixture
def desk(monkeypatch):
    """A window in this process that nobody sees."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    with open_desk(read_only=False) as desk:
        monkeypatch.delenv("SDL_VIDEODRIVER")
        yield desk


@contextmanager
def viewing(desk, game, size=None):
    """A view of a game that is not running, for the test to hand snapshots to. Its input is in `sent`."""
    scheduler, scene = ThreadScheduler(game, 1), SCENES[game.name, game.mode](game)
    view = WindowView(game, scheduler, scene, desk, sets_records=True)
    view.scene, view.sent, view.left = scene, [], False
    view.leave = lambda: setattr(view, "left", True)
    view.forward = view.sent.append
    if size is not None:
        desk.window._window.size = size
    try:
        yield view
    finally:
        scheduler.fail("it never ran")
        scheduler.finish()


@pytest.fixture(scope="session")
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    read, write = os.pipe()
    command = ["Xvfb", "-displayfd", str(write), "-screen", "0", "1600x1100x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, pass_fds=[write], stderr=subprocess.DEVNULL) as server:
        os.close(write)
        with os.fdopen(read) as number:
            yield f":{number.readline().strip()}"
        server.terminate()


class RealWindow:
    """The command in a window under Xvfb, worked with xdotool and watched through its trace."""

    def __init__(self, display, process):
        self.display, self.process = display, process
        self.id = eventually(lambda: self.xdotool("search", "--onlyvisible", "--pid", process.pid)).split()[0]
        self.xdotool("mousemove", 0, 0, "windowfocus", "--sync", self.id)

    def xdotool(self, *words):
        command, environment = ["xdotool", *map(str, words)], {**os.environ, "DISPLAY": self.display}
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=30).stdout.strip()

    @property
    def title(self):
        return self.xdotool("getwindowname", self.id)

    @property
    def size(self):
        return tuple(map(int, self.xdotool("getwindowgeometry", self.id).split()[-1].split("x")))

    @property
    def threads(self):
        return len(os.listdir(f"/proc/{self.process.pid}/task"))

    def press(self, *keys):
        self.xdotool("key", *keys)

    def click(self, rect):
        self.xdotool("mousemove", "--window", self.id, *rect.center, "click", 1)

    def shows(self, event, count=1):
        """Wait until the window has drawn a snapshot from after the `count`th such event; return that event."""

        def drawn():
            lines = lines_of("t.jsonl")[1:]
            found = [line["n"] for line in lines for each in line.get("events", ()) if each["event"] == event]
            shown = [
                line["n"]
                for line in lines
                if found[count - 1 :] and line["to"] == "view" and line["cause"] >= found[count - 1]
            ]
            return shown and any(line["type"] == "Look" for line in lines[shown[0] :])

        eventually(drawn)
        return events_in("t.jsonl", event)[count - 1]

    def end(self):
        """Wait for the command to end, and assert that it did so in good order."""
        ran = ended(self.process)
        assert ran.err == ""
        return ran


@pytest.fixture
def window(display):
    @contextmanager
    def opened(*words):
        with started(*words, DISPLAY=display, SDL_AUDIODRIVER="") as process:
            yield RealWindow(display, process)

    return opened


def button(controls, label):
    return next(each.rect for each in controls.buttons if each.label == label)


def press(controls, *names):
    for name in names:
        key = pygame.key.key_code(name)
        controls.handle(pygame.Event(pygame.KEYDOWN, key=key, mod=0, unicode=name if len(name) == 1 else ""))
        controls.handle(pygame.Event(pygame.KEYUP, key=key))


def post(kind, name):
    key = pygame.key.key_code(name)
    pygame.event.post(pygame.Event(kind, key=key, mod=0, unicode=name if len(name) == 1 else ""))


def tap(*names):
    """Through the window's own queue."""
    for name in names:
        post(pygame.KEYDOWN, name)
        post(pygame.KEYUP, name)


@pytest.fixture
def texts(monkeypatch):
    """Every line of text that is drawn."""
    drawn = []

    def noting(draw):
        return lambda canvas, text, *rest, **named: drawn.append(text) or draw(canvas, text, *rest, **named)

    for name in ("text", "tag"):
        monkeypatch.setattr(Canvas, name, noting(getattr(Canvas, name)))
    return drawn


def click(controls, position):
    for kind in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
        controls.handle(pygame.Event(kind, button=1, pos=position))


def assert_tidy(controls, surface):
    rects = [each.rect for each in controls.buttons]
    assert all(surface.get_rect().contains(rect) for rect in rects)
    assert not any(one.colliderect(other) for one, other in combinations(rects, 2))


def pixels(desk):
    return pygame.image.tobytes(desk.window.surface, "RGB")


def keys(page, *names):
    for name in names:
        page.draw()
        press(page.controls, name)
    page.draw()
