import re
import sys
from pathlib import Path

from tests.commands import SAMPLES, in_process_of_its_own, written

TRACE = SAMPLES / "version-1" / "frenzy.jsonl"
EACH_COMMAND = """
import sys
sys.modules["pygame"] = None
from frenzy_actors.cli.main import main
for command in sys.argv[1:]:
    print("status", main(command.split()), file=sys.stderr)
"""


def without_pygame(*commands):
    """The status of each command, with what it said on standard error."""
    written("t.jsonl", TRACE.read_bytes())
    ran = in_process_of_its_own(*commands, command=[sys.executable, "-c", EACH_COMMAND])
    assert "Traceback" not in ran.err
    *parts, _ = re.split(r"status (\d+)\n", ran.err)
    return [(int(status), said) for said, status in zip(parts[::2], parts[1::2], strict=True)]


def test_all_that_needs_no_window_works():
    commands = [
        "--help",
        "--virtual --bot --seconds 1",
        "color-wars --headless --seconds 0",
        "cats-vs-mice --virtual --seconds 1",
        "stress --enemies 5 --seconds 0.1",
        "explore --runs 2",
        "trace replay t.jsonl",
        "trace why t.jsonl 3",
        "lab list",
        "lab start ghost-move",
    ]
    assert [status for status, _ in without_pygame(*commands)] == [0] * len(commands)
    import_terminal = "import sys; sys.modules['pygame'] = None; import frenzy_actors.ui.play.terminal"
    assert in_process_of_its_own(command=[sys.executable, "-c", import_terminal]).status == 0


def test_a_game_goes_on_as_with_no_display_and_what_needs_a_window_says_what_to_install():
    ran = without_pygame("7", "--seconds 0", "menu", "lab", "stress --window", "trace replay t.jsonl --window")
    assert [status for status, _ in ran] == [0, 0, 2, 2, 2, 2]
    assert all("pip install pygame-ce" in said and "No display" not in said for _, said in ran)


def test_a_pygame_that_cannot_load_its_library_counts_as_missing():
    Path("pygame").mkdir()
    written("pygame/__init__.py", "raise ImportError('DLL load failed', name='base')")
    in_process_of_its_own("menu").refused("pip install pygame-ce")
