import gzip
import json
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from frenzy_actors.core.errors import BadInput
from frenzy_actors.trace.reader import Trace
from tests.commands import SAMPLES, SAVED_AS, ended, eventually, lines_of, linux_only, posix_only, started, written

from .conftest import VERSION_1

TOOLS = (["show"], ["stats"], ["why"], ["check"], ["replay"], ["export", "--to", "perfetto"])


def test_the_format_is_as_documented(recorded):
    header, *lines, end = lines_of(recorded)
    assert header.keys() == {"format", "version", "release", "python", "game", "mode", "seed", "options"}
    assert (header["format"], header["version"], header["options"]) == (
        "frenzy-trace",
        1,
        {"size": 9, "motion": "hunter"},
    )
    assert [line["n"] for line in lines] == list(range(1, len(lines) + 1))
    for line in lines:
        assert line.keys() >= {"n", "t", "queued", "dur", "from", "to", "type", "body", "cause", "sent", "events"}
        assert (line["cause"] is None) == (line["from"] in ("script", "runtime"))
        assert line["sent"] == sum(later["cause"] == line["n"] for later in lines)
    assert end["end"]["messages"]["sent"] == len(lines)
    assert ["ate", "moved", "over"] in [[event["event"] for event in line["events"]] for line in lines]


def test_a_snapshots_body_is_left_out(frenzy):
    frenzy("--virtual", "--bot", "--seconds", 1, "--trace", "t.jsonl")
    assert ["body" in line for line in lines_of("t.jsonl") if line.get("to") == "bot"] == [True, False]


def test_there_is_a_sample_of_version_1_for_each_kind_of_run():
    kinds = {(header.game, header.mode) for header in (Trace(path).header for path in VERSION_1)}
    assert kinds == {("frenzy", "play"), ("frenzy", "stress"), ("color-wars", "play"), ("cats-vs-mice", "play")}


@pytest.mark.parametrize("path", VERSION_1, ids=lambda path: path.name)
def test_version_1_still_reads_checks_and_exports(frenzy, path):
    verdict = frenzy("trace", "check", path, "--json").json
    assert [violation["law"] for violation in verdict["violations"]] == [3] * ("ghost" in path.name)
    assert frenzy("trace", "stats", path, "--json").json["deliveries"] == verdict["deliveries"] > 5
    assert len(frenzy("trace", "show", path).out.splitlines()) == verdict["deliveries"] + 1
    for to in ("perfetto", "mermaid"):
        assert frenzy("trace", "export", path, "--to", to).status == 0


@pytest.mark.parametrize("packed", [False, True])
def test_a_trace_cut_off_anywhere_replays_up_to_its_last_whole_line(frenzy, recorded, packed):
    whole = Path(recorded).read_bytes()
    data = gzip.compress(whole) if packed else whole
    for length in range(400, len(data) - 60, len(data) // 40):
        ran = frenzy("trace", "replay", written("cut", data[:length]), "--json")
        assert (ran.status, "cut off" in ran.err) == (0, True)
        if not packed:
            whole_lines = data[: length + 1].count(b"\n") - 1
            assert frenzy("trace", "check", "cut", "--json").json["deliveries"] == whole_lines


@pytest.mark.parametrize("way", ["utf-8 with a mark", "utf-16", "crlf", "blank lines around", "no last newline"])
def test_a_trace_that_an_editor_saved_still_replays(frenzy, recorded, way):
    saved = written("saved.jsonl", SAVED_AS[way](Path(recorded).read_text()))
    assert frenzy("trace", "replay", saved, "--json").json == lines_of(recorded)[-1]["end"]


@pytest.mark.slow
@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool[0])
def test_every_tool_names_the_line_and_the_cause_of_damage(frenzy, recorded, tool):
    rows = Path(recorded).read_text().splitlines(keepends=True)
    for text, words in [
        ("", ("line 1", "empty")),
        ("hello\n", ("line 1", "not a Frenzy trace")),
        (rows[0].replace('"version":1', '"version":2'), ("line 1", "version 2", "newer")),
        ("".join([*rows[:4], "{oops\n", *rows[5:]]), ("line 5", "damaged")),
        ("".join([*rows[:4], *rows[5:]]), ("line 5", "4 should come next")),
        ("".join([*rows[:2], rows[2].replace('"cause":null', '"cause":9')]), ("line 3", "not an earlier")),
        ("".join(rows * 2), (f"line {len(rows) + 1}", "after the run's end")),
        (rows[0] + "x" * 17_000_000, ("line 2", "longer than")),
    ]:
        ran = frenzy("trace", tool[0], written("bad.jsonl", text), *tool[1:])
        assert (ran.status, len(ran.err.splitlines())) == (2, 1)
        assert all(word in ran.err for word in ("bad.jsonl", *words)), ran.err
    frenzy("trace", tool[0], "none.jsonl", *tool[1:]).refused("none.jsonl", "No such file")


JUNK = st.sampled_from([None, -1, 0, 1e300, 10**30, "", "x", "board", [], [[]], [9, 9], {}, {"event": 3}, True])


@pytest.mark.slow
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_no_edit_of_any_value_gives_a_traceback(frenzy, edited, data):
    def change(lines):
        node = lines[data.draw(st.sampled_from([0, 1, 3, 8, -1]))]
        while True:
            key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
            if not (isinstance(node[key], dict | list) and node[key] and data.draw(st.booleans())):
                break
            node = node[key]
        node[key] = data.draw(JUNK)

    path = edited(change)
    assert {frenzy("trace", tool[0], path, *tool[1:]).status for tool in TOOLS} <= {0, 1, 2}


def test_a_header_cannot_make_anything_be_imported(frenzy, edited):
    written("trap.py", "open('sprung', 'w').close()")
    for fields in ({"game": "trap:system"}, {"game": "trap:system", "mode": "system"}, {"bug": "trap:system"}):
        assert frenzy("trace", "replay", edited(lambda lines: lines[0].update(fields))).status == 2  # noqa: B023
    assert not Path("sprung").exists()


def test_an_unwritable_path_or_somebody_elses_file_is_refused_before_play(frenzy, recorded):
    frenzy("--trace", "no/such/folder.jsonl").refused("cannot write the trace")
    frenzy("--trace", ".").refused("cannot write the trace")
    frenzy("--trace", written("notes.txt", "mine")).refused("notes.txt", "not a trace")
    assert Path("notes.txt").read_text() == "mine"
    assert frenzy("--virtual", "--seconds", 1, "--trace", recorded).status == 0


@linux_only
def test_a_full_disk_stops_the_recording_and_not_the_game(frenzy):
    ran = frenzy("--virtual", "--bot", "--seconds", 60, "--trace", "/dev/full", "--json")
    assert (ran.status, ran.json["seconds"], ran.err.count("recording stopped: No space left")) == (0, 60, 1)


@posix_only
@pytest.mark.parametrize("name", ["t.jsonl", "t.jsonl.gz"])
def test_a_killed_run_keeps_what_had_happened_even_if_it_was_then_still(frenzy, name):
    def paused():
        try:
            return any(event["event"] == "paused" for line in Trace(Path(name)) for event in line.events)
        except BadInput:
            return False

    with started("--headless", "--script", written("s.txt", "0.1 left\n0.2 pause"), "--trace", name) as process:
        eventually(paused)
        process.send_signal(signal.SIGKILL)
        ended(process)
    ran = frenzy("trace", "replay", name, "--json")
    assert (ran.status, json.loads(ran.out)["paused"], "cut off" in ran.err) == (0, True, True)


def test_gzip_files_that_were_joined_read_as_one(frenzy, recorded):
    whole = Path(recorded).read_bytes()
    joined = written("joined.gz", gzip.compress(whole[:700]) + gzip.compress(whole[700:]))
    assert frenzy("trace", "replay", joined, "--json").json == lines_of(recorded)[-1]["end"]


def test_a_stored_trace_with_faults_and_infinite_floats_replays_checks_and_exports(frenzy):
    path, system = SAMPLES / "version-1" / "added" / "faults.jsonl", f"{SAMPLES / 'measures.py'}:system"
    for tool in ("replay", "check"):
        violations = frenzy("trace", tool, path, "--system", system, "--json").json["violations"]
        assert [each["law"] for each in violations] == ["not infinite twice"]
    for words in (["show"], ["export", "--to", "mermaid"], ["export", "--to", "perfetto"]):
        out = frenzy("trace", words[0], path, *words[1:]).out
        assert ("lost" in out, "doubled" in out) == (True, True)
    assert "Reading(value=inf)" in frenzy("trace", "show", path).out
    assert "was lost" in frenzy("trace", "why", path, 2, "--system", system).out
