import errno
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from frenzy_actors.cli.main import main
from tests.commands import COMMAND, HANG_SECONDS, SAMPLES, ended, environment, lines_of, linux_only, started, written

FAILING = SAMPLES / "version-1" / "ghost-move.jsonl"
SOUND = SAMPLES / "version-1" / "cats-vs-mice.jsonl.gz"


def run_into(output, *words, **more):
    command = [*COMMAND, *map(str, words)]
    ran = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, env=environment(**more), timeout=HANG_SECONDS)
    return ran.returncode, ran.stderr.decode()


def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    return open(writing, "w")


@pytest.fixture
def into(monkeypatch):
    """Runs the command in this process, with a file as its standard output."""

    def run(output, *words):
        with output, monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", output)
            return main([str(word) for word in words])

    return run


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_leaves_a_failure_a_failure(unbuffered):
    with closed_pipe() as pipe:
        assert run_into(pipe, "trace", "check", FAILING, PYTHONUNBUFFERED=unbuffered) == (1, "")


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["trace", "check", FAILING, "--json"], 1),
        (["explore", "--bug", "ghost-move", "--seed", 0, "--jobs", 1], 1),
        (["trace", "show", SOUND], 0),
        (["trace", "export", SOUND, "--to", "perfetto"], 0),
        (["--help"], 0),
    ],
)
def test_a_closed_pipe_changes_no_status_and_is_not_worth_a_word(into, capsys, words, status):
    assert (into(closed_pipe(), *words), capsys.readouterr().err) == (status, "")


@pytest.mark.parametrize("tool", [["show"], ["export", "--to", "perfetto"]])
def test_damage_past_what_was_read_from_the_pipe_is_still_found(frenzy, into, tool):
    frenzy("--virtual", "--bot", "--seconds", 100, "--seed", 1, "--trace", "t.jsonl")
    rows = Path("t.jsonl").read_text().splitlines(keepends=True)
    assert len(rows) > 500
    assert into(closed_pipe(), "trace", *tool, written("bad.jsonl", "".join(rows[:-3] + rows[-2:]))) == 2


def test_following_a_trace_ends_when_nobody_reads(into):
    unfinished = written("t.jsonl", b"".join(FAILING.read_bytes().splitlines(keepends=True)[:5]))
    assert into(closed_pipe(), "trace", "show", unfinished, "--follow") == 0


@linux_only
@pytest.mark.parametrize("words", [["--help"], ["--version"], ["trace", "show", SOUND], ["trace", "check", FAILING]])
def test_a_full_output_is_one_line_and_exit_2(into, capsys, words):
    assert into(open("/dev/full", "w"), *words) == 2  # noqa: SIM115
    assert capsys.readouterr().err == "frenzy: cannot write the output: No space left on device\n"


@linux_only
def test_a_terminal_that_closes_is_like_a_pipe_that_closes(into, capsys, monkeypatch):
    terminal, ours = os.openpty()
    monkeypatch.setattr("frenzy_actors.cli.trace.describe_violation", lambda violation: os.close(terminal) or "broken")
    assert (into(open(ours, "w"), "trace", "check", FAILING), capsys.readouterr().err) == (1, "")  # noqa: SIM115


def test_on_windows_a_closed_pipe_is_einval(into, capsys, monkeypatch):
    class Closed(io.TextIOWrapper):
        def write(self, text):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr("frenzy_actors.cli.kit.streams.WINDOWS", True)
    assert (into(Closed(io.FileIO("out", "w")), "trace", "check", FAILING), capsys.readouterr().err) == (1, "")


@pytest.mark.parametrize(("windows", "tool"), [(True, ["show"]), (False, ["export", "--to", "perfetto"])])
def test_a_file_gets_utf8_on_windows_and_so_does_an_export_anywhere(into, monkeypatch, windows, tool):
    monkeypatch.setattr("frenzy_actors.cli.kit.streams.WINDOWS", windows)
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    trace = written("t.jsonl", FAILING.read_text().replace('"board"', '"é猫"'))
    assert into(open("out", "w", encoding="cp1252"), "trace", *tool, trace) == 0  # noqa: SIM115
    assert "é猫" in Path("out").read_text(encoding="utf-8")


@linux_only
def test_a_file_name_that_is_not_utf8_is_shown_with_an_escape(frenzy):
    name = os.fsdecode(b"caf\xe9.jsonl.gz")
    frenzy("trace", "show", name).refused("caf\\udce9.jsonl.gz", "No such file")
    search = ("explore", "--bug", "ghost-move", "--seed", 0, "--jobs", 1, "--output", name)
    assert frenzy(*search).status == 1
    assert json.loads(frenzy(*search, "--json").out)["failure"]["trace"] == name
    assert frenzy("trace", "check", name).status == 1


@linux_only
def test_a_closed_input_ends_the_debugger_and_is_no_failed_replay(frenzy):
    frenzy("--virtual", "--bot", "--seconds", 1, "--trace", "t.jsonl")
    with started(
        '"$0" -m frenzy_actors trace replay t.jsonl --break 3 <&-', COMMAND[0], command=["sh", "-c"]
    ) as process:
        ran = ended(process)
    assert (ran.status, "differs" in ran.err) == (0, False)


@linux_only
@pytest.mark.parametrize("command", [["run", "--trace"], ["explore", "--jobs", 1, "--output"]])
def test_a_program_whose_name_is_not_utf8_is_recorded(frenzy, command):
    name = written(os.fsdecode(b"caf\xe9.py"), "import sys\nraise ValueError(sys.argv[1])")
    assert frenzy(*command, "t.jsonl", name, "--", name).status == 1
    assert lines_of("t.jsonl")[0]["game"] == "caf\\udce9.py"
    assert frenzy("trace", "check", "t.jsonl", "--json").json["complete"]
