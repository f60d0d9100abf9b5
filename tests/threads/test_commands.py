"""Plain pykka programs, as the commands see them."""

import io
import json
import re
import shlex
import sys
from itertools import pairwise
from pathlib import Path

import pytest

from tests.commands import ROOT, SAMPLES, in_process_of_its_own, lines_of, written

SCRIPT = """\
import sys
from time import sleep

import pykka


class Counter(pykka.ThreadingActor):
    count = 0

    def add(self, amount):
        self.count += amount


class Helper(pykka.ThreadingActor):
    def on_receive(self, counter):
        counter.add(1)


def main():
    counter = Counter.start().proxy()
    Helper.start().tell(counter)
    if "wait" in sys.argv[1:]:
        sleep(0.2)
    print("arguments", sys.argv[1:])
    assert counter.count.get() == 1


if __name__ == "__main__":
    main()
"""
SAMPLE = SAMPLES / "plain" / "version-1-recorded.jsonl"


@pytest.fixture(autouse=True)
def own_imports(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("my folder").mkdir()
    for folder in ("", "my folder/"):
        written(f"{folder}counting.py", SCRIPT)
    yield
    for name in [name for name in sys.modules if name.startswith("counting")]:
        del sys.modules[name]


def hint(text, title):
    return shlex.split(re.search(f"{title}: +frenzy (.*)", text)[1])


@pytest.mark.slow
@pytest.mark.parametrize("target", ["counting:main", "my folder/counting.py:main", "my folder/counting.py"])
def test_each_form_of_target_is_searched_and_its_hints_work(frenzy, target):
    found = frenzy("explore", target, "--jobs", 1, "--", "--hurry")
    assert (found.status, "arguments" in found.out) == (1, False)
    assert "assert counter.count.get() == 1" in frenzy(*hint(found.out, "Read it")).out
    replayed = frenzy(*hint(found.out, "Replay it"))
    assert (replayed.status, "arguments ['--hurry']" in replayed.out, "matches" in replayed.out) == (1, True, True)
    assert frenzy(*hint(found.out, "Check a fix")).status == 1
    fixed = frenzy("explore", "--runs", 20, *hint(found.out, "Check a fix")[1:], "wait")
    assert (fixed.status, "does not show a fix" in fixed.out) == (0, True)


@pytest.mark.slow
def test_workers_search_a_file_and_another_process_breaks_in_its_failure(frenzy):
    found = frenzy("explore", "tests.threads.programs:sets_of_refs", "--jobs", 2, "--json")
    assert (found.status, found.json["failure"]["law"]) == (1, "crash")
    number = next(line["n"] for line in lines_of("failure.jsonl") if line.get("type") == "type")
    words = ("trace", "replay", "failure.jsonl", "--system", "tests.threads.programs:sets_of_refs", "--break", number)
    ran = in_process_of_its_own(*words, typed="p job\nc\n", PYTHONHASHSEED="7")
    assert [word for word in ("on_receive()", "<class 'int'>", "reaches its digest") if word not in ran.out] == []
    assert in_process_of_its_own(*words, typed="q\n").status == 0
    frenzy(*words[:-1], number + 1).refused("no handler of yours")


def test_a_file_that_starts_an_actor_as_it_is_imported_is_imported_for_each_run(frenzy):
    written("counting_early.py", SCRIPT.replace("def main():\n    counter =", "counter =").replace(
        "    Helper.start().tell", "def main():\n    Helper.start().tell"
    ))  # fmt: skip
    found = frenzy("explore", "counting_early.py:main", "--jobs", 1, "--runs", 5, "--json", "--", "wait")
    assert (found.status, found.json["runs"]) == (0, 5)


def test_run_keeps_the_programs_output_apart_from_json(frenzy):
    written("quiet.py", "import sys\nprint(__name__, sys.argv[1:])\nsys.exit(0)")
    assert frenzy("run", "quiet.py", "--", "-x", "--json").out == "__main__ ['-x', '--json']\n"
    ran = frenzy("run", "quiet.py", "--json", "--seed", 4)
    assert (ran.status, ran.json["seed"], ran.err) == (0, 4, "__main__ []\n")


def test_a_system_in_a_file_runs_and_replays(frenzy):
    target = f"{ROOT / 'examples' / 'bank.py'}:system"
    ran = frenzy("run", target, "--trace", "t.jsonl", "--json")
    assert frenzy("trace", "replay", "t.jsonl", "--system", target, "--json").json["digest"] == ran.json["digest"]
    frenzy("trace", "replay", "t.jsonl", "--system", "counting:main").refused("threaded or pykka")
    frenzy("trace", "replay", SAMPLE, "--system", target).refused("not of a System")


def test_a_bad_target_is_refused(frenzy):
    written("broken.py", "def f(:\n")
    written("raises.py", "\n1 / 0\n")
    frenzy("run", "missing.py").refused("missing.py", "cannot read")
    frenzy("run", "broken.py").refused("broken.py, line 1", "SyntaxError")
    frenzy("explore", "raises.py:main").refused("ZeroDivisionError", "raises.py:2")
    frenzy("run", "counting.py:other").refused("no such function")
    frenzy("run", "counting").refused("module:name")
    frenzy("run", "examples.bank:actors").refused("no frenzy_actors.System named actors")
    frenzy("explore", "counting.py", "--lose", 1).refused("only for a System")
    frenzy("trace", "replay", SAMPLE).refused("--system")
    frenzy("explore", "--from", SAMPLE).refused("your own program")


def test_a_stored_trace_reads_in_every_tool_with_no_program(frenzy):
    shown = frenzy("trace", "show", SAMPLE).out
    assert re.search(r"Teller -> Account +1  ask store\(5\)", shown)
    assert re.search(r"Account -> Teller +2  return 0  \[Teller was blocked", shown)
    figures = frenzy("trace", "stats", SAMPLE, "--json").json
    assert (figures["deliveries"], figures["actors"]["Account"]["handled"], figures["types"]["balance"]["handled"]) == (
        12,
        4,
        2,
    )
    assert figures["actors"]["main"]["blocked_ms"] > 0
    assert "ask deposit(<Account>, 5)" in frenzy("trace", "why", SAMPLE, 5).out
    frenzy("trace", "why", SAMPLE, 13).refused("the last is 12")
    assert frenzy("trace", "check", SAMPLE).status == 0
    chart = frenzy("trace", "export", SAMPLE, "--to", "mermaid").out
    assert ("a2->>a3: 2 ask .balance" in chart, "a3-->>a2: 3 return 0" in chart) == (True, True)
    assert frenzy("trace", "replay", SAMPLE, "--system", "tests.threads.programs:one_deposit").status == 0


@pytest.mark.parametrize("how", [["run", "--trace", "t.jsonl"], ["explore", "--jobs", 1, "--output", "t.jsonl"]])
def test_each_arrow_of_an_export_joins_two_slices_and_points_forward(frenzy, how):
    frenzy(*how, "tests.threads.programs:lost_update")
    events = json.loads(frenzy("trace", "export", "t.jsonl", "--to", "perfetto").out)["traceEvents"]
    slices = sorted((each["tid"], each["ts"], each["ts"] + each["dur"]) for each in events if each["ph"] == "X")
    assert all(one[0] != other[0] or one[2] <= other[1] for one, other in pairwise(slices))
    ends = {(each["id"], each["ph"]): each for each in events if each["ph"] in "sf"}
    assert len(ends) == 2 * (len(lines_of("t.jsonl")) - 2)
    for (number, _), end in ends.items():
        assert any(track == end["tid"] and start < end["ts"] < stop for track, start, stop in slices)
        assert ends[number, "s"]["ts"] <= ends[number, "f"]["ts"]


def test_a_stored_failure_is_still_told_and_replayed(frenzy):
    sample = SAMPLES / "plain" / "version-1-searched.jsonl"
    assert frenzy("trace", "why", sample).out.startswith("Deadlock: Peer -> Peer#2 -> Peer")
    assert frenzy("trace", "check", sample).status == 1
    assert "matches" in frenzy("trace", "replay", sample, "--system", "tests.threads.programs:mutual_ask").out


def test_a_damaged_schedule_is_refused(frenzy):
    frenzy("explore", "counting.py", "--jobs", 1)
    written("bad.jsonl", Path("failure.jsonl").read_text().replace('"schedule":[0', '"schedule":[99'))
    frenzy("trace", "replay", "bad.jsonl", "--system", "counting.py").refused("line 1", "damaged")


def test_a_pytest_name_as_a_target_is_sent_to_pytest(frenzy):
    frenzy("explore", "test_bank.py::test_deposit").refused("pytest", "--frenzy-runs", "one colon")


def test_a_run_with_no_message_breaks_at_a_step(frenzy, monkeypatch):
    target = "examples.deposits:main"
    assert frenzy("explore", target, "--jobs", 1, "--seed", 0).status == 1
    words = "trace", "replay", "failure.jsonl", "--system", target, "--break"
    frenzy(*words, 1).refused("no step 1", "trace show")
    number = re.search(r"s(\d+) .*deposit writes", frenzy("trace", "show", "failure.jsonl").out)[1]
    monkeypatch.setattr("sys.stdin", io.StringIO("p self.balance\nc\n"))
    assert re.search(r"deposits.py\(\d+\)deposit\(\).*\(Pdb\) 10\n", frenzy(*words, number).out, re.S)


def test_the_threads_of_the_searchs_own_pool_are_not_in_the_verdict():
    program = "import threading\ndef main():\n    assert threading.Event().wait(1)\n"
    ran = in_process_of_its_own("explore", f"{written('late.py', program)}:main", "--jobs", 2)
    assert (ran.status, "from before the run" in ran.out) == (1, False)
