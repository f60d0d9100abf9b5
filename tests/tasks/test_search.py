"""What a search finds among asyncio tasks, what it proves, and what it says that it cannot."""

import asyncio
import contextlib
import gc
import subprocess
import sys
import threading
import time
from contextlib import suppress
from unittest.mock import AsyncMock

import pytest

from frenzy_actors import explore, replay
from frenzy_actors.core.errors import BadInput

from .programs import RACES, leaks_a_connection, program, timeout_cuts_a_move_in_half

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(autouse=True)
def nothing_is_left(caplog):
    yield
    gc.collect()
    assert not caplog.get_records("call") + caplog.get_records("teardown")


def prove(target, **options):
    return explore(target, strategy="exhaustive", **options)


@pytest.mark.parametrize("strategy", ["mixed", "exhaustive"])
@pytest.mark.parametrize("race", RACES)
def test_a_race_is_found_and_replays(race, strategy):
    failure = explore(program(race), strategy=strategy, trace="t.jsonl").failure
    assert "not deterministic" not in failure.story
    assert replay(program(race), "t.jsonl").failure in failure.story


@pytest.mark.parametrize("race", RACES)
def test_its_repair_is_proved(race):
    assert prove(program(race, fixed=True)).complete
    assert explore(program(race, fixed=True), runs=30).failure is None


@pytest.mark.parametrize(("max_delay", "fails"), [(0, False), (0.069, False), (0.07, True), (float("inf"), True)])
def test_the_bound_is_exact(max_delay, fails):
    found = prove(program(timeout_cuts_a_move_in_half), max_delay=max_delay)
    assert (found.failure is not None, found.complete) == (fails, not fails)


@pytest.mark.parametrize("strategy", ["mixed", "exhaustive"])
def test_the_bound_is_on_all_hold_ups_together(strategy):
    async def main():
        async with asyncio.timeout(0.2):
            for _ in range(20):
                await asyncio.sleep(0.001)

    assert explore(main, strategy=strategy, runs=60).failure is None
    assert explore(main, strategy=strategy, max_delay=0.2).failure is not None


def test_tasks_keep_their_documented_order_and_equal_sleeps_wake_together_on_an_idle_loop():
    seen = set()

    async def main():
        order = []

        async def note(name):
            order.append(name)
            await asyncio.sleep(0.01)
            order.append(name)
            await asyncio.sleep(0)
            order.append(name)

        await asyncio.gather(*map(note, "ab"))
        seen.add("".join(order))

    assert prove(main, max_delay=0).complete
    assert seen == {"ababab"}
    assert prove(main).complete
    assert seen == {"ababab", "abaabb"}


def test_a_proof_of_threads_alone_still_takes_no_delay_between_none_and_any():
    with pytest.raises(BadInput, match="0 or inf"):
        prove(lambda: time.sleep(1), max_delay=0.5)


@pytest.mark.parametrize("strategy", ["mixed", "exhaustive"])
def test_a_named_task_is_cancelled_at_any_await(strategy):
    assert explore(program(leaks_a_connection), strategy=strategy, runs=50).failure is None
    failure = explore(program(leaks_a_connection), strategy=strategy, cancel="request*", trace="t.jsonl").failure
    assert failure.story.startswith("The search cancelled request-7 at ")
    assert replay(program(leaks_a_connection), "t.jsonl").failure is not None
    assert prove(program(leaks_a_connection, fixed=True), cancel="request*").complete


def test_a_cancellation_that_leaves_the_loop_is_no_failure_and_a_task_with_no_name_is_spared():
    async def main():
        nameless = asyncio.create_task(asyncio.sleep(0.01))
        await asyncio.sleep(0)
        await asyncio.wait([nameless])
        assert not nameless.cancelled()
        await asyncio.create_task(asyncio.sleep(0.01), name="request")

    assert prove(main, cancel="*").complete


def test_a_pattern_that_matches_no_task_is_no_proof():
    found = prove(program(leaks_a_connection), cancel="reqeust*")
    assert found.unproved == ("no task has a name that matches 'reqeust*', so none was cancelled",)
    assert "none was seen with a name" in explore(program(leaks_a_connection), cancel="reqeust*", runs=2).verdict


async def adds_across_a_mock():
    price, total = AsyncMock(return_value=1), [0]

    async def add():
        total[0] += await price()

    await asyncio.gather(add(), add())
    assert total == [2]


async def counts_on_the_shorter_sleep():
    slow, quick = [asyncio.create_task(asyncio.sleep(seconds)) for seconds in (10, 1)]
    await slow
    assert quick.done()


async def counts_on_a_wide_timeout():
    await asyncio.wait_for(asyncio.sleep(0), 60)


@pytest.mark.parametrize("strategy", ["mixed", "exhaustive"])
@pytest.mark.parametrize("main", [adds_across_a_mock, counts_on_the_shorter_sleep, counts_on_a_wide_timeout])
def test_sleeps_and_mocks_stand_for_io_only_if_asked_and_the_verdict_says_so(main, strategy):
    assert prove(main).complete
    found = explore(main, strategy=strategy, sleeps_as_io=True, trace="t.jsonl")
    assert "sleeps and mocks stand for I/O" in found.verdict
    assert replay(main, "t.jsonl").failure in found.failure.story


async def fails():
    raise LookupError("lost")


async def drops_a_task():
    asyncio.create_task(fails())  # noqa: RUF006
    await asyncio.sleep(0.01)


async def keeps_a_task_in_a_cycle():
    async def holds(tasks):
        await fails()

    tasks = []
    tasks.append(asyncio.create_task(holds(tasks)))
    await asyncio.sleep(0.01)


async def keeps_a_gathering_in_a_cycle():
    async def holds(jobs):
        await fails()

    jobs = []
    jobs.append(asyncio.gather(holds(jobs)))
    await asyncio.sleep(0.01)


async def has_a_callback_that_raises():
    asyncio.get_running_loop().call_soon({}.__getitem__, "lost")
    await asyncio.sleep(0.01)


@pytest.mark.parametrize(
    "main", [drops_a_task, keeps_a_task_in_a_cycle, keeps_a_gathering_in_a_cycle, has_a_callback_that_raises]
)
def test_an_exception_that_nobody_retrieves_is_a_crash(main, caplog):
    failure = explore(main).failure
    assert (failure.law, "lost" in failure.story) == ("crash", True)
    assert not caplog.records
    assert explore(main, runs=2, allow_crashes=True).failure is None
    caplog.clear()


def test_an_exception_that_is_retrieved_or_handled_is_none():
    async def main():
        asyncio.get_running_loop().set_exception_handler(lambda loop, context: None)
        await keeps_a_task_in_a_cycle()

    async def looks():
        with suppress(LookupError):
            await asyncio.create_task(fails())

    assert prove(main).complete
    assert prove(looks).complete


async def reads_the_clock():
    began = time.monotonic()
    await asyncio.sleep(0.01)
    assert time.monotonic() > began


async def polls():
    done = []
    asyncio.get_running_loop().call_later(0.003, done.append, True)
    while not done:
        await asyncio.sleep(0)


async def sleeps_in_a_thread():
    await asyncio.gather(asyncio.to_thread(time.sleep, 0.02), asyncio.sleep(0.01))


async def looks_at_a_deadline():
    async with asyncio.timeout(1) as limit:
        limit.reschedule(limit.when() + 1)


async def schedules_from_a_thread():
    thread = threading.Thread(target=asyncio.get_running_loop().call_soon, args=[int])
    thread.start()
    thread.join()


def has_a_clock_of_its_own():
    class Hurried(asyncio.SelectorEventLoop):
        def time(self):
            return super().time() * 2

    with asyncio.Runner(loop_factory=Hurried) as runner:
        runner.run(asyncio.sleep(0.01))


@pytest.mark.parametrize(
    ("main", "reason"),
    [
        (reads_the_clock, "reads the clock itself"),
        (looks_at_a_deadline, "reads the clock itself"),
        (polls, "may be polling"),
        (sleeps_in_a_thread, "a sleep or a timeout of its own"),
        (schedules_from_a_thread, "from another thread"),
        (has_a_clock_of_its_own, "is not asyncio's own"),
    ],
)
def test_what_the_forks_do_not_cover_is_no_proof_and_no_failure(main, reason):
    found = prove(main, runs=20)
    assert (found.failure, found.complete) == (None, False)
    assert reason in found.verdict


def test_a_reading_of_the_clock_may_be_held_up_too():
    async def main():
        assert -time.time() + time.time() < 0.05

    assert "before main could read the clock" in explore(main).failure.story


def test_many_turns_do_not_reach_a_wide_timeout():
    async def main():
        async with asyncio.timeout(1):
            for _ in range(5000):
                await asyncio.sleep(0)

    assert explore(main, runs=2).failure is None


def test_a_race_between_a_callback_in_c_and_a_thread_is_watched():
    async def main():
        items, loop = [], asyncio.get_running_loop()
        thread = threading.Thread(target=lambda: items.append("thread"))
        loop.call_soon(items.append, "loop")
        thread.start()
        await asyncio.sleep(0)
        thread.join()
        seen.add(items[0])

    seen = set()
    assert prove(main).complete
    assert seen == {"loop", "thread"}


@pytest.mark.parametrize(("tasks", "is_proved"), [(2, True), (3, False)])
def test_a_set_of_tasks_is_proved_only_if_each_of_its_orders_was_tried(tasks, is_proved):
    async def main():
        await asyncio.wait([asyncio.create_task(asyncio.sleep(0)) for _ in range(tasks)])

    found = prove(main)
    assert (found.failure, found.complete, "are in sets" in found.verdict) == (None, is_proved, not is_proved)


@pytest.mark.parametrize("cancels", [False, True])
def test_the_order_in_a_task_group_counts_only_if_it_cancels_its_tasks(cancels):
    async def main():
        with contextlib.suppress(ExceptionGroup):
            async with asyncio.TaskGroup() as group:
                for _ in range(3):
                    group.create_task(asyncio.sleep(0))
                if cancels:
                    raise KeyError

    assert prove(main).complete is not cancels


def test_as_completed_starts_its_coroutines_in_an_order_that_repeats():
    async def main():
        assert [await each for each in asyncio.as_completed([asyncio.sleep(0, name) for name in "ab"])] == ["a", "b"]

    for seed in range(4):
        assert "not deterministic" not in prove(main, seed=seed).failure.story


@pytest.mark.parametrize("where", ["import asyncio\n\ndef main():", "def main():\n    import asyncio"])
def test_asyncio_is_loaded_only_by_the_program_and_nothing_is_left_on_standard_error(tmp_path, where):
    (tmp_path / "late.py").write_text(f"""
import sys
from frenzy_actors import explore

explore(lambda: None, runs=1)
assert "asyncio" not in sys.modules

{where}
    async def serve():
        await asyncio.wait_for(asyncio.gather(asyncio.sleep(0.01), asyncio.to_thread(int)), 0.05)
    asyncio.run(serve())

print(explore(main).failure.law)
""")
    done = subprocess.run([sys.executable, "-X", "dev", tmp_path / "late.py"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("crash\n", "")
