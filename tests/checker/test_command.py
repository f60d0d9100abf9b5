import json
import subprocess
import sys
from dataclasses import astuple
from pathlib import Path

import pytest

from frenzy_actors import thread_safe

from . import samples

FILE = samples.__file__


def test_a_failure_comes_with_a_test_a_trace_and_a_report(frenzy):
    status, out, _ = astuple(frenzy("thread-safe", f"{FILE}:Seats", "--jobs", "1", "--report", "seats.html"))
    assert status == 1
    assert out.startswith("Seats is not thread-safe")
    assert "def test_book():" in out
    assert "book(&#" in Path("seats.html").read_text() or "book('a', 1)" in Path("seats.html").read_text()
    replayed = frenzy("trace", "replay", "failure.jsonl", "--system", f"{FILE}:Seats")
    assert "The replay matches the record" in replayed.out
    assert "book('a', 1) -> True" in replayed.err
    assert "book('a', 1) -> True" in frenzy("trace", "why", "failure.jsonl").out


def test_json(frenzy):
    status, out, _ = astuple(
        frenzy("thread-safe", f"{FILE}:Mixed", "--jobs", "1", "--json", "--all", "--scenarios", "40")
    )
    found = json.loads(out)
    assert status == 1
    assert found["failure"] == found["failures"][0]
    assert found["failure"]["law"] == "not linearizable"
    assert (found["checked"], found["skipped"]) == (["take", "peek", "skip"], {})


@pytest.mark.parametrize(
    ("words", "status", "text"),
    [
        ([f"{FILE}:Picky", "--scenarios", "3"], 0, "No failure was found in Picky."),
        ([f"{FILE}:Picky", "--call", "redeem('gold')"], 1, "redeem('gold')"),
        ([f"{FILE}:Picky", "--call", "redeem(print(1))"], 2, "--call takes"),
        ([f"{FILE}:Nothing"], 2, "Nothing"),
        (["collections:deque"], 2, "written in C"),
    ],
)
def test_statuses(frenzy, words, status, text):
    found, out, err = astuple(frenzy("thread-safe", *words, "--jobs", "1"))
    assert found == status
    assert text in out + err


def test_a_trace_cannot_ask_for_a_private_method(frenzy):
    frenzy("thread-safe", f"{FILE}:Tickets", "--jobs", "1")
    trace = Path("failure.jsonl")
    trace.write_text(trace.read_text().replace('["take",', '["__class__",'))
    status, _, err = astuple(frenzy("trace", "replay", "failure.jsonl", "--system", f"{FILE}:Tickets"))
    assert status == 2
    assert "'__class__' is no public operation" in err


@pytest.mark.slow
def test_the_test_to_paste_fails_and_passes_with_the_repair():
    repairs = {"Tickets": "LockedTickets", "Gate": "SoundGate", "Fetcher": "LockedFetcher"}
    names = [*repairs, "Seats", "SmallCache", "Silent", "Swap", "Lazy", "Walked"]
    Path("samples.py").write_text(Path(FILE).read_text())
    for name in names:
        test = thread_safe(getattr(samples, name)).failure.test.replace(samples.__name__, "samples")
        assert "thread_safe" not in test
        Path(f"test_broken_{name}.py").write_text(test)
        if name in repairs:
            test = test.replace(f"import {name}", f"import {repairs[name]} as {name}").replace("runs=1000", "runs=50")
            Path(f"test_repaired_{name}.py").write_text(test)
    command = [sys.executable, "-m", "pytest", "-q", "-rfp", "--tb=no"]
    lines = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False).stdout.splitlines()
    outcomes = {line.partition(".py::")[0] for line in lines if ".py::" in line and line[:6] in ("FAILED", "PASSED")}
    assert outcomes == {
        *(f"FAILED test_broken_{name}" for name in names),
        *(f"PASSED test_repaired_{name}" for name in repairs),
    }
