"""The section on naming the race: in generated programs with one planted fault, are the marked lines the planted ones?

A program is a class whose threads do some harmless things, then the faulty one, and then more harmless ones. Many of
those can be swapped so that the run passes, since they move a thread out of the fault's way. It counts programs, so its
figures do not depend on the machine.
"""

import runpy
import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random
from textwrap import indent
from typing import NamedTuple

from frenzy_actors import explore

from .figures import Row

PLANTED = "# planted"
EACH_FAULT = 25


class Fault(NamedTuple):
    """Its planted lines end in `!`."""

    fields: str
    #: What the threads do, by turns.
    roles: tuple[str, ...]
    #: What must hold at the end, when they have done that `calls` times in all.
    holds: str = "True"


FAULTS = {
    "+= with no lock": Fault("count = 0", ("self.count += 1!",), "shop.count == calls"),
    "a read and a later write": Fault(
        "totals = {'all': 0}",
        ("seen = self.totals['all']!\n{harmless}\nself.totals['all'] = seen + 1!",),
        "shop.totals['all'] == calls",
    ),
    "one side has no lock": Fault(
        "count = 0", ("with self.guard:\n    self.count += 1!", "self.count += 1!"), "shop.count == calls"
    ),
    "each side has its own lock": Fault(
        "count = 0",
        ("with self.guard:\n    self.count += 1!", "with self.other:\n    self.count += 1!"),
        "shop.count == calls",
    ),
    "a lock let go too soon": Fault(
        "count = 0",
        ("with self.guard:!\n    seen = self.count!\n{harmless}\nwith self.guard:!\n    self.count = seen + 1!",),
        "shop.count == calls",
    ),
    "check, then act": Fault(
        "seats = 1", ("if self.seats > 0:!\n    with self.guard:\n        self.seats -= 1!",), "shop.seats == 0"
    ),
    "made twice": Fault(
        "pool = None; self.made = queue.Queue()",
        ("if self.pool is None:!\n    self.made.put(1)\n    self.pool = []!",),
        "shop.made.qsize() == 1",
    ),
    "deleted twice": Fault("cache = {'key': 1}", ("if 'key' in self.cache:!\n    del self.cache['key']!",)),
    "ready too soon": Fault(
        "ready = False; self.data = None",
        ("self.ready = True!\n{harmless}\nself.data = [1]!", "if self.ready:!\n    len(self.data)!"),
    ),
    "a read of half a change": Fault(
        "left = self.right = 0",
        (
            "with self.guard:\n    self.left += 1!\n    self.right -= 1!",
            "assert self.left + self.right == 0!",
        ),
    ),
    "a check and an act, each under the lock": Fault(
        "seats = 1",
        ("with self.guard:!\n    free = self.seats!\nif free:\n    with self.guard:!\n        self.seats -= 1!",),
        "shop.seats == 0",
    ),
    "a dict that grows in a loop over it": Fault(
        "names = {'a': 1, 'b': 2}", ("self.names[number] = 1!", "for name in self.names:!\n    {harmless}")
    ),
    "locks in two orders": Fault(
        "count = 0",
        (
            "with self.guard:!\n    with self.other:!\n        self.count += 1",
            "with self.other:!\n    with self.guard:!\n        self.count += 1",
        ),
    ),
}
#: The last two are data races, on which nothing depends.
HARMLESS = (
    "with self.lock:\n    self.stock -= 1",
    "with self.reentrant:\n    self.sales.append(number)",
    "with self.slots:\n    pass",
    "self.log.put(number)",
    "self.busy.set()",
    "self.latest = number",
    "self.hits += 1",
)
STARTS = (
    "threads = [threading.Thread(target=shop.work, args=(each,)) for each in range({threads})]\n"
    "for each in threads:\n    each.start()\nfor each in threads:\n    each.join()",
    "with ThreadPoolExecutor({threads}) as pool:\n    list(pool.map(shop.work, range({threads})))",
)
PROGRAM = """\
import queue
import threading
from concurrent.futures import ThreadPoolExecutor


class Shop:
    def __init__(self):
        self.lock, self.guard, self.other = threading.Lock(), threading.Lock(), threading.Lock()
        self.reentrant, self.slots = threading.RLock(), threading.Semaphore(2)
        self.log, self.busy = queue.Queue(), threading.Event()
        self.stock, self.sales, self.latest, self.hits = 100, [], None, 0
        self.{fields}

    def work(self, number):
        for _ in range({rounds}):
{body}


def main():
    shop, calls = Shop(), {calls}
{start}
    assert {holds}
"""


def program(fault: Fault, random: Random) -> str:
    threads = random.randint(2, 5)
    rounds = random.choice((1, 1, 2, 3))
    body = random.sample(HARMLESS, random.randint(1, 3))
    for turn, role in enumerate(fault.roles):
        lines = role.replace("!", f"  {PLANTED}")
        harmless = random.choice(("pass", *HARMLESS))
        lines = lines.replace("    {harmless}", indent(harmless, "    ")).replace("{harmless}", harmless)
        body.append(f"if number % {len(fault.roles)} == {turn}:\n{indent(lines, '    ')}")
    body += random.sample(HARMLESS, random.randint(0, 2))
    return PROGRAM.format(
        fields=fault.fields,
        rounds=rounds,
        body=indent("\n".join(body), " " * 12),
        calls=threads * rounds,
        start=indent(random.choice(STARTS).format(threads=threads), "    "),
        holds=fault.holds,
    )


def story_of(name: str, seed: int, folder: Path) -> tuple[str, list[str]]:
    """The story of a generated program, and the source of each line that it marks. Both are empty if it passed."""
    text = program(FAULTS[name], Random(f"{name}/{seed}"))
    path = folder / f"shop_{list(FAULTS).index(name)}_{seed}.py"
    path.write_text(text)
    failure = explore(runpy.run_path(str(path))["main"], seed=seed).failure
    story = "" if failure is None else failure.story
    numbers = [line.rpartition(f"{path.name}:")[2][:-1] for line in story.splitlines() if line.startswith(">")]
    return story, [text.splitlines()[int(each) - 1] if each.isdigit() else "" for each in numbers]


def is_planted(marked: list[str]) -> bool:
    return bool(marked) and all(line.endswith(PLANTED) for line in marked)


def planted_faults(runs: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        told = {name: [story_of(name, seed, Path(folder)) for seed in range(EACH_FAULT)] for name in FAULTS}
    hits = {name: [is_planted(marked) for story, marked in some if story] for name, some in told.items()}
    every = [each for some in hits.values() for each in some]
    yield Row(f"Of {len(FAULTS) * EACH_FAULT} programs with a planted fault, those that failed", [len(every)])
    yield Row("Of 100 of those, the stories that mark only planted lines", [100 * sum(every) / len(every)], at_least=95)
    worst = min(hits, key=lambda name: sum(hits[name]) / len(hits[name]))
    yield Row(f"The same for the worst kind of fault: {worst}", [100 * sum(hits[worst]) / len(hits[worst])])
