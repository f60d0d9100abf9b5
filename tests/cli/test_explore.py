"""`frenzy explore` loses no trace and no story, ignores no flag, and can insist on a proof."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from frenzy_actors.trace.output import NewFile
from tests.commands import COMMAND, ROOT, environment, in_process_of_its_own, posix_only, written

DEPOSITS = ROOT / "examples" / "deposits.py"
RACY, FIXED = f"{DEPOSITS}:main", f"{DEPOSITS}:fixed"


def test_traces_that_are_saved_at_once_each_get_a_name():
    with ThreadPoolExecutor(8) as pool:
        paths = list(pool.map(NewFile("failure").save, [b"%d" % number for number in range(40)]))
    assert [path.read_bytes() for path in paths] == [b"%d" % number for number in range(40)]


def test_a_name_that_is_taken_during_the_search_is_left_alone(frenzy):
    written("late.py", "def main():\n    open('failure.jsonl', 'w').close()\n    assert False")
    assert frenzy("explore", "late.py:main", "--jobs", 1, "--json").json["failure"]["trace"] == "failure-2.jsonl"


@posix_only
def test_a_search_that_can_write_no_file_still_tells_its_story():
    def allow_no_writing():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    command = [*COMMAND, "explore", RACY, "--jobs", "1"]
    done = subprocess.run(command, capture_output=True, text=True, env=environment(), preexec_fn=allow_no_writing)
    assert (done.returncode, done.stderr, list(Path().glob("*.jsonl"))) == (1, "", [])
    assert "The race:" in done.stdout
    assert "No trace: failure.jsonl: cannot write the trace" in done.stdout


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ([FIXED], 0, ""),
        ([RACY], 1, ""),
        ([FIXED, "--runs", 1], 3, "no proof: it reached its limit of 1 run"),
        ([FIXED, "--strategy", "pct"], 0, "--prove uses exhaustive"),
        (["frenzy", "--strategy", "states", "--max-states", 5], 3, "no proof: it reached its limit of 5 states"),
    ],
)
def test_prove_exits_0_only_with_a_proof(frenzy, words, status, said):
    ran = frenzy("explore", *words, "--prove", "--json")
    assert (ran.status, ran.json["complete"], said in ran.err) == (status, status == 0, True), ran.err


def test_prove_goes_on_from_a_trace_that_passed(frenzy):
    frenzy("run", FIXED, "--trace", "good.jsonl")
    assert frenzy("explore", FIXED, "--from", "good.jsonl", "--prove", "--json").json["complete"]


def test_a_seed_beside_a_trace_draws_the_orders_that_follow_it(frenzy):
    frenzy("explore", "--bug", "ghost-move", "--seed", 0, "--jobs", 1)

    def again(*words):
        return frenzy("explore", "--from", "failure.jsonl", "--without-bug", "--runs", 20, "--json", *words)

    usual, one, two = again(), again("--seed", 1), again("--seed", 2)
    assert (usual.err, one.json["seed"], "followed with its own seed" in one.err) == ("", 1, True)
    assert one.json["deliveries"] != two.json["deliveries"]


def test_a_trace_that_cannot_be_followed_leaves_the_search_as_it_is_with_none(frenzy):
    frenzy("explore", RACY, "--seed", 0, "--jobs", 1)
    written("other.py", "import threading\ndef main(): threading.Thread().start()")
    found = frenzy("explore", "other.py:main", "--from", "failure.jsonl", "--runs", 30, "--json").json
    assert (found["runs"], "does not show a fix" in found["verdict"]) == (31, True)


def test_a_last_run_that_sees_a_data_race_says_that_it_is_untried(frenzy):
    verdicts = [frenzy("explore", RACY, "--runs", runs, "--seed", 0, "--json").json["verdict"] for runs in (1, 100)]
    assert ["no run was left to try it" in verdict for verdict in verdicts] == [True, False]


def test_the_command_has_not_imported_rich_when_the_program_does():
    written("first.py", "import sys\nassert 'rich' not in sys.modules\ndef main(): pass")
    assert in_process_of_its_own("explore", "first.py:main", "--runs", 1).status == 0


def test_threads_that_sent_no_message_have_their_steps_in_a_perfetto_export(frenzy):
    frenzy("explore", RACY, "--seed", 0, "--jobs", 1)
    events = json.loads(frenzy("trace", "export", "failure.jsonl", "--to", "perfetto").out)["traceEvents"]
    starts = [event["ts"] for event in events if event["ph"] == "X"]
    assert starts == sorted(set(starts))
    assert any("is lost" in event["name"] for event in events)
