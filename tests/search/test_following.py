"""A search that follows a trace of threads goes on, if the program has changed and the trace now passes."""

import json

from tests.commands import in_process_of_its_own as frenzy

PROGRAM = """
import threading, types

def main():
    box = types.SimpleNamespace(total=0)
    def add():
        {}
    threads = [threading.Thread(target=add) for _ in range(2)]
    [each.start() for each in threads]
    [each.join() for each in threads]
    assert box.total == 2
"""


def test_a_race_that_has_only_moved_is_found_again(tmp_path):
    program = tmp_path / "counter.py"
    trace = tmp_path / "first.jsonl"
    program.write_text(PROGRAM.format("box.total += 1"))
    assert frenzy("explore", f"{program}:main", "--seed", "0", "--jobs", "1", "--output", trace).status == 1
    program.write_text(PROGRAM.format("seen = box.total; seen = box.total; box.total = seen + 1"))
    again = frenzy("explore", f"{program}:main", "--from", trace, "--output", tmp_path / "second.jsonl", "--json")
    assert json.loads(again.out)["failure"]["law"] == "crash"
