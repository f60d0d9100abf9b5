"""Frenzy in a real pseudo-terminal, read through a terminal emulator."""

import os
import re
import select
import signal
import subprocess
from contextlib import contextmanager

import pyte
import pytest

from tests.commands import COMMAND, environment, events_in, eventually, lines_of
from tests.games.frenzy.own.writing import BODY, piece

termios = pytest.importorskip("termios")

ENTER_SCREEN, LEAVE_SCREEN = b"\x1b[?1049h", b"\x1b[?1049l"


class Terminal:
    def __init__(self, columns, rows):
        self.master, self.slave = os.openpty()
        self.screen = pyte.Screen(columns, rows)
        self.stream, self.raw = pyte.ByteStream(self.screen), b""
        self.resize(columns, rows)
        self.modes = termios.tcgetattr(self.slave)

    def resize(self, columns, rows):
        termios.tcsetwinsize(self.slave, (rows, columns))
        self.screen.resize(rows, columns)

    def text(self):
        while select.select([self.master], [], [], 0)[0]:
            data = os.read(self.master, 65536)
            self.raw += data
            self.stream.feed(data)
        return "\n".join(self.screen.display)

    def shows(self, *words):
        eventually(lambda: all(word in self.text() for word in words))

    def type(self, keys):
        os.write(self.master, keys.encode())

    def is_restored(self):
        self.text()
        back = self.raw.rfind(LEAVE_SCREEN) > self.raw.rfind(ENTER_SCREEN) >= 0
        return back and not self.screen.cursor.hidden and termios.tcgetattr(self.slave) == self.modes

    def status(self):
        eventually(lambda: self.text() and self.process.poll() is not None)
        return self.process.returncode


@contextmanager
def terminal(*words, size=(80, 24), command=COMMAND, **more):
    opened = Terminal(*size)
    ends = dict.fromkeys(("stdin", "stdout", "stderr"), opened.slave)
    with subprocess.Popen(
        [*command, *map(str, words)], env=environment(TERM="xterm-256color", **more), **ends
    ) as process:
        opened.process = process
        try:
            yield opened
        finally:
            process.kill()
            os.close(opened.master)
            os.close(opened.slave)


def test_every_control_works_and_the_terminal_is_given_back():
    with terminal(7, "--terminal", "--seed", 1, "--trace", "t.jsonl") as tty:
        tty.shows("Game Running!", "Consumption 0", "Piece is P", "[P]", "Pace 800 ms", "Seed 1")
        tty.type("++-p")
        tty.shows("Pace 700 ms", "[x] Pause")
        x, y = eventually(lambda: events_in("t.jsonl", "spawned"))[0]["cell"]
        tty.type("l" * ((x + 1 - 3) % 7) + "k" * ((y - 3) % 7) + "e")
        tty.shows("enemy-1")
        tty.type("p\x1b[C")
        tty.shows("Consumption 1", "P ate ")
        tty.type("wie")
        tty.shows("GAME IS OVER!", ") ate you")
        tty.type("r")
        tty.shows("Game Running!", "Consumption 0")
        assert any(cell.bg != "default" for row in tty.screen.buffer.values() for cell in row.values())
        tty.type("й")  # Q on a Russian keyboard
        tty.shows("Quit, and end this game?", "[x] Pause")
        tty.type("qn")
        tty.shows("[ ] Pause")
        tty.type("qy")
        assert (tty.status(), tty.is_restored(), "end" in lines_of("t.jsonl")[-1]) == (0, True, True)


def test_it_is_the_fallback_with_no_display_follows_resizing_and_heeds_no_color():
    with terminal(30, size=(50, 14), NO_COLOR="1") as tty:
        tty.shows("[P]")
        assert b"No display was found, so Frenzy plays in this terminal" in tty.raw
        tty.resize(100, 40)
        eventually(lambda: sum(row.count(" . ") > 25 for row in tty.text().splitlines()) == 30)
        cells = [cell for row in tty.screen.buffer.values() for cell in row.values()]
        assert {(cell.fg, cell.bg) for cell in cells} == {("default", "default")}


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_gives_the_terminal_back(number, status):
    with terminal("--terminal") as tty:
        tty.shows("[P]")
        tty.process.send_signal(number)
        assert (tty.status(), tty.is_restored(), b"Traceback" in tty.raw) == (status, True, False)


@pytest.mark.slow
def test_ctrl_z_gives_the_terminal_back_until_the_game_is_continued():
    with terminal("--terminal") as tty:
        tty.shows("[P]")
        tty.process.send_signal(signal.SIGTSTP)
        os.waitpid(tty.process.pid, os.WUNTRACED)
        assert tty.is_restored()
        tty.process.send_signal(signal.SIGCONT)
        eventually(lambda: not tty.is_restored())


def test_a_crash_gives_the_terminal_back_and_is_told_afterward():
    crashing = (
        "import runpy; from frenzy_actors.games.frenzy.classic import ClassicBoard; "
        "ClassicBoard._click = lambda *_: 1 / 0; runpy.run_module('frenzy_actors', run_name='__main__')"
    )
    with terminal("--terminal", command=[COMMAND[0], "-c", crashing]) as tty:
        tty.shows("[P]")
        tty.type("e")
        assert (tty.status(), tty.is_restored()) == (1, True)
        assert b"ZeroDivisionError" in tty.raw.rpartition(LEAVE_SCREEN)[2]


@pytest.mark.slow
def test_waves_shows_its_score_and_pickups():
    with terminal("--waves", "--terminal", "--seed", 1) as tty:
        tty.shows("Wave 1  Score 0  Combo x1", "Pickups:")
        eventually(lambda: len(re.findall("<[FSB]>", tty.text())) == 4)  # three are in the key


def test_a_users_enemies_show_their_kind_and_their_faults():
    steady, broken = piece("return UP", name="Ant", file="a.py"), piece("print('noise')\n1 / 0")
    with terminal("--terminal", "--waves", "--seed", 1, "--enemy", steady, "--enemy", broken) as tty:
        tty.shows("1A^", "2M ", "No record", f"mine.py, line {BODY + 1}: ZeroDivisionError")
        assert b"noise" not in tty.raw


@pytest.mark.slow
def test_swarm_shows_worths_and_the_way_to_the_biggest():
    with terminal("--swarm", "--terminal", "--seed", 1) as tty:
        tty.shows("Lives 3", "Stage 1 of 4", "[P]")
        eventually(lambda: re.search(r"The biggest, [2-9], is \d+ (left|right), \d+ (up|down)", tty.text()))
        eventually(lambda: re.search(r" 1[<>^v]", tty.text()))
