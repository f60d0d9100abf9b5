"""Small programs of tasks, drawn by chance, and two ways to run them that use nothing of ours.

`every_outcome` is a model of the loop, which tries every hold-up on a grid. `on_a_late_loop` is the real loop, with a
clock that is held up by chance. Run this file with a count to compare more programs than the tests do.
"""

import asyncio
import contextlib
import selectors
import sys
import threading
import time
from functools import cache
from random import Random

from frenzy_actors import explore

#: Every delay is a whole number of units. A limit is half a unit more, so that there is room to break several ties.
UNIT = 0.01
TICKS = 8
SIZES = [(2, 2), (1, 3), (1, 1, 2), (2, 3), (1, 2, 2), (3, 3)]


def draw(random, kinds=("sleep",) * 6 + ("yield", "later", "later", "wait"), sizes=SIZES):
    """A tuple of tasks, each a tuple of (kind, units). A task notes its name and place after each."""
    tasks = [[(random.choice(kinds), random.randint(1, 3)) for _ in range(size)] for size in random.choice(sizes)]
    tasks[0] = [("yield", 0) if kind == "wait" else (kind, units) for kind, units in tasks[0]] + [("set", 0)]
    return tuple(map(tuple, tasks))


RICHER = ("sleep", "sleep", "yield", "later", "timeout", "wait_for", "lock", "first", "block")


async def perform(tasks, block=None):
    loop = asyncio.get_running_loop()
    notes, event, lock = [], asyncio.Event(), asyncio.Lock()

    def answer_from_a_thread(answer):
        loop.call_soon_threadsafe(notes.append, "thread")
        loop.call_soon_threadsafe(answer.set_result, None)

    async def work(number, deeds):
        for place, (kind, units) in enumerate(deeds):
            seconds = units * UNIT
            if kind == "sleep":
                await asyncio.sleep(seconds)
            elif kind == "yield":
                await asyncio.sleep(0)
            elif kind == "later":
                loop.call_later(seconds, notes.append, (number, place, "rang"))
            elif kind == "set":
                event.set()
            elif kind == "wait":
                await event.wait()
            elif kind == "lock":
                async with lock:
                    await asyncio.sleep(seconds)
            elif kind == "block":
                block(seconds)
            elif kind == "thread":
                answer = loop.create_future()
                threading.Thread(target=answer_from_a_thread, args=[answer]).start()
                await answer
            elif kind == "first":
                both = [asyncio.create_task(asyncio.sleep(each)) for each in (seconds, 2 * UNIT)]
                await asyncio.wait(both, return_when=asyncio.FIRST_COMPLETED)
                notes.append(tuple(not each.cancel() for each in both))
            else:
                with contextlib.suppress(TimeoutError):
                    if kind == "timeout":
                        async with asyncio.timeout(seconds):
                            await asyncio.sleep(2 * UNIT)
                    else:
                        await asyncio.wait_for(asyncio.sleep(2 * UNIT), seconds)
                    notes.append((number, place, "in time"))
            notes.append((number, place))
        if len(ended) == len(tasks) - 1:
            outcome.append(tuple(notes))
        ended.append(number)

    ended, outcome = [], []
    await asyncio.gather(*(work(*each) for each in enumerate(tasks)))
    return outcome[0]


def searched(tasks, units, **options):
    """The outcomes that a search sees, and its result."""
    seen = set()
    options = {"strategy": "exhaustive", "runs": 3000, "watch": False, "max_delay": limit(units)} | options
    return seen, explore(lambda: seen.add(asyncio.run(perform(tasks, time.sleep))), **options)


def limit(units):
    return units and (units + 0.5) * UNIT


def every_outcome(tasks, units):
    """Times are ticks from now. A callback is ("go", task, place), ("wake", task, place) or ("ring", task, place)."""

    def later(timers, budget):
        for held in range(budget + 1):
            yield tuple((left - held, *rest) for left, *rest in timers), budget - held

    @cache
    def go_on(batch, ready, timers, waiting, alive, budget):
        """All that may yet be noted. `waiting` is None once the event is set."""
        if not batch:
            if not ready:
                wait = max(0, timers[0][0])
                timers = tuple((left - wait, *rest) for left, *rest in timers)
            found = set()
            for late, left in later(timers, budget if timers else 0):
                due = tuple(each[1] for each in late if each[0] <= 0)
                found |= go_on(ready + due, (), late[len(due) :], waiting, alive, left if timers else budget)
            return frozenset(found)
        (deed, number, place), rest = batch[0], batch[1:]
        if deed == "wake":
            return go_on(rest, (*ready, ("go", number, place)), timers, waiting, alive, budget)
        if deed == "ring":
            return noting((number, place, "rang"), go_on(rest, ready, timers, waiting, alive, budget))
        found = do(number, place + 1, rest, ready, timers, waiting, alive, budget)
        return found if place < 0 else noting((number, place), found)

    def do(number, place, rest, ready, timers, waiting, alive, budget):
        if place == len(tasks[number]):
            return frozenset({()}) if alive == 1 else go_on(rest, ready, timers, waiting, alive - 1, budget)
        kind, size = tasks[number][place]
        me = ("go", number, place)
        if kind == "yield":
            return go_on(rest, (*ready, me), timers, waiting, alive, budget)
        if kind == "wait" and waiting is not None:
            return go_on(rest, ready, timers, (*waiting, me), alive, budget)
        if kind in ("set", "wait"):
            return go_on((me, *rest), ready + (waiting or ()), timers, None, alive, budget)
        found = set()
        for late, left in later(timers, budget):
            timer = (size * TICKS, ("wake" if kind == "sleep" else "ring", number, place))
            in_order = tuple(sorted((*late, timer), key=lambda each: each[0]))
            found |= go_on(rest if kind == "sleep" else (me, *rest), ready, in_order, waiting, alive, left)
        return frozenset(found)

    def noting(note, futures):
        return frozenset((note, *each) for each in futures)

    first = tuple(("go", number, -1) for number in range(len(tasks)))
    return set(go_on(first, (), (), (), len(tasks), round(limit(units) / UNIT * TICKS)))


class _LateLoop(asyncio.SelectorEventLoop):
    def __init__(self, random, budget):
        self.random, self.budget, self.now = random, budget, 0.0
        self.chance = random.choice((0.05, 0.15, 0.4))
        selector = selectors.SelectSelector()
        selector.select = self.wait
        super().__init__(selector)

    def wait(self, seconds):
        self.now += seconds
        return []

    def time(self):
        if self.random.random() < self.chance:
            held = min(self.budget, self.random.choice((0, 1, 1, 2, 3)) * UNIT + self.random.uniform(0, 1e-4))
            self.budget -= held
            self.now += held
        self.now += 1e-8
        return self.now


def on_a_late_loop(tasks, units, random):
    loop = _LateLoop(random, limit(units))
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        return runner.run(perform(tasks, loop.wait))


def compare_with_the_model(seed):
    random = Random(seed)
    tasks, units = draw(random), random.choice((0, 1, 1, 2, 3))
    seen, found = searched(tasks, units)
    assert found.complete, found.verdict
    assert seen == every_outcome(tasks, units), (tasks, units)
    return len(seen)


def compare_with_a_late_loop(seed, tries=200):
    random = Random(seed)
    tasks, units = draw(random, RICHER, [(1, 1), (1, 2), (2, 2), (1, 1, 1)]), random.choice((1, 2))
    seen, found = searched(tasks, units, runs=500)
    assert found.failure is None, found.verdict
    if not found.complete:
        assert "limit of" in found.verdict
        return 0
    assert {on_a_late_loop(tasks, units, random) for _ in range(tries)} <= seen, (tasks, units)
    return len(seen)


def compare_with_chance_beside_a_thread(seed, tries=300):
    random = Random(seed)
    first, second = draw(random, ("sleep", "sleep", "yield", "later"), [(1, 1), (1, 2), (0, 2)])
    place = random.randint(0, len(second))
    tasks, units = (first, (*second[:place], ("thread", 0), *second[place:])), random.choice((0, 1, 3))
    seen, found = searched(tasks, units)
    assert found.complete, found.verdict
    assert searched(tasks, units, strategy="mixed", runs=tries)[0] <= seen, (tasks, units)
    return len(seen)


if __name__ == "__main__":
    for compare in (compare_with_the_model, compare_with_a_late_loop, compare_with_chance_beside_a_thread):
        counts = [count for seed in range(int(sys.argv[1])) if (count := compare(seed))]
        print(f"{compare.__name__}: {len(counts)} programs agree, on {sum(counts):,} outcomes", flush=True)
