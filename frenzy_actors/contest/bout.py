"""Has one bot play a few games in a process of its own, so that whatever it does harms nobody else."""

import subprocess
import tempfile
from pathlib import Path

import msgspec

from ..core.process.child import run_module

RESULTS = "results.jsonl"
BOUT = "bout.json"
STACKS = "stacks.txt"


class Code(msgspec.Struct, frozen=True):
    """A user's file as it was when the arena began, and the class to take from it."""

    file: str
    source: str
    name: str | None


class Bout(msgspec.Struct, frozen=True):
    #: None for the built-in bot.
    bot: Code | None
    enemies: tuple[Code, ...] = ()
    #: With none, it only lists the file's bots.
    seeds: tuple[int, ...] = ()
    #: Where to record the one game.
    trace: str | None = None


class Game(msgspec.Struct, frozen=True, tag=True):
    seed: int
    score: int = 0
    #: The bot's own.
    faults: tuple[str, ...] = ()
    #: Whether it hung, or ended its process.
    stalled: bool = False
    #: The first fault of a user's enemy.
    enemy_fault: str | None = None


class Listing(msgspec.Struct, frozen=True, tag=True):
    bots: tuple[str, ...] = ()
    #: Why the file cannot be used, if it cannot.
    fault: str | None = None


def list_bots(code: Code) -> Listing:
    results, ending = _in_a_process(Bout(code))
    return next((each for each in results if isinstance(each, Listing)), Listing(fault=f"{code.file}: {ending}"))


def play(bout: Bout) -> list[Game]:
    """The games up to the first in which the bot stalled. Those after it need a new process."""
    results, ending = _in_a_process(bout)
    games = [each for each in results if isinstance(each, Game)]
    if len(games) < len(bout.seeds) and not (games and games[-1].stalled):
        games.append(Game(bout.seeds[len(games)], 0, (ending,), stalled=True))
    return games


def _in_a_process(bout: Bout) -> tuple[list[Game | Listing], str]:
    """What it wrote, and what to say if that is not all."""
    with tempfile.TemporaryDirectory(prefix="frenzy-", ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary)
        (folder / BOUT).write_bytes(msgspec.json.encode(bout))
        (folder / RESULTS).touch()
        (folder / STACKS).touch()
        with run_module(f"{__package__}.referee", [temporary], stdin=subprocess.PIPE) as process:
            status = process.wait()
        whole_lines = (folder / RESULTS).read_bytes().rpartition(b"\n")[0]
        results = msgspec.json.Decoder(Game | Listing).decode_lines(whole_lines)
        was_too_slow = (folder / STACKS).stat().st_size > 0
    return results, "it took too long, and was ended" if was_too_slow else f"it ended its process, with status {status}"
