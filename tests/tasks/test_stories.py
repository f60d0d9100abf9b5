"""A failure among tasks, as its story, its trace, the debugger and the report tell it."""

import asyncio
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from examples import prices
from frenzy_actors import explore, replay
from frenzy_actors.trace.reader import Trace
from frenzy_actors.trace.report.chart import chart_of

from ..threads.test_operating_system import adds_up
from .programs import counts_on_a_quick_thread, locks_in_two_orders, program


def frenzy(*words, typed=None):
    command = [sys.executable, "-m", "frenzy_actors", *words]
    return subprocess.run(command, input=typed, capture_output=True, text=True)


@pytest.mark.parametrize("seed", range(3))
def test_a_story_leads_with_the_one_shortest_hold_up_and_names_tasks_at_their_awaits(seed):
    story = explore(prices.main, seed=seed).failure.story
    assert re.match(r"The loop was held up for 3[01] ms before .* Without that, the run passes\.\n", story)
    assert re.search(r"shopper#2 wakes, and at line 18 sleeps  \(.*prices.py:34\)", story)
    assert not re.search(r"Task-\d|base_events", story)


def test_a_slow_thread_is_named():
    story = explore(program(counts_on_a_quick_thread), strategy="exhaustive").failure.story
    assert story.startswith("The loop was held up for 50 ms while asyncio_0 had work to do")


def test_a_deadlock_lists_each_tasks_wait_and_who_holds_the_lock():
    story = explore(program(locks_in_two_orders)).failure.story
    assert "Deadlock: soon -> soon#2 -> soon" in story
    assert re.search(r"soon waits for right, which soon#2 holds\n.*programs.py:\d+, in eat: async with second:", story)
    assert "locks_in_two_orders waits for soon, soon#2 to end" in story


def test_a_cycle_beside_a_heartbeat_is_a_deadlock_and_a_crash_that_led_to_one_is_told():
    async def beats():
        async def take(first, second):
            async with first:
                await asyncio.sleep(0)
                await second.acquire()

        locks = asyncio.Lock(), asyncio.Lock()
        await asyncio.gather(take(*locks), take(*reversed(locks)), heart())

    async def heart():
        while True:
            await asyncio.sleep(1)

    async def loses_its_worker():
        async def work():
            raise LookupError(await jobs.get())

        jobs = asyncio.Queue()
        jobs.put_nowait("first")
        await asyncio.wait([asyncio.create_task(work()), asyncio.create_task(asyncio.sleep(float("inf")))])

    assert "Deadlock: take -> take#2 -> take" in explore(beats, max_steps=100).failure.story
    assert explore(heart, max_steps=100).failure.law == "stuck"
    failure = explore(loses_its_worker).failure
    assert failure.law == "deadlock"
    assert "with nobody to retrieve it: work crashed: LookupError" in failure.story


def test_a_task_that_a_thread_has_woken_behind_the_loops_back_is_told_so():
    async def main():
        event = asyncio.Event()
        threading.Timer(1, event.set).start()
        await event.wait()

    assert "main waits for its loop to wake" in explore(main).failure.story


def test_the_report_has_a_lane_for_each_task_and_the_hold_up_with_its_source():
    explore(prices.main, trace="t.jsonl")
    chart = chart_of(Trace(Path("t.jsonl")))
    assert chart.lanes == ["main", "shopper", "shopper#2"]
    (held,) = chart.mishaps
    source = chart.sources[held.source]
    assert (held.fate, "asyncio.sleep" in source.lines[held.marked[0] - source.first]) == ("held up", True)


@pytest.mark.slow
def test_the_commands_break_at_a_tasks_await_and_keep_a_traces_bounds():
    target = f"{prices.__file__}:main"
    assert frenzy("explore", target, "--seed", "0", "--max-delay", "0").returncode == 0
    assert frenzy("explore", target, "--seed", "0", "--output", "t.jsonl").returncode == 1
    number = re.search(r"s(\d+) .*shopper#2 wakes, and ends", frenzy("trace", "show", "t.jsonl").stdout)[1]
    stopped = frenzy("trace", "replay", "t.jsonl", "--system", target, "--break", number, typed="p self.fetches\nc\n")
    assert re.search(r"prices.py\(18\)fetch\(\)\n.*\n\(Pdb\) 2\n", stopped.stdout)
    again = frenzy("explore", target, "--from", "t.jsonl")
    assert (again.returncode, "Followed the whole trace" in again.stdout) == (1, True)


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="a later asyncio takes other steps")
def test_a_trace_of_a_loop_from_release_0_3_0_replays():
    trace = Path(__file__).with_name("0.3.0.jsonl")
    assert "an amount was lost" in replay(adds_up("to_thread", True), trace).failure
