"""Small random programs, as data. real.py runs one on real threads, and model.py works out all that it could do.

A deed is a tuple: its name, what it is done to, and how long it may wait (None for ever, 0 not at all). A `hold` also
has the deeds that are done under the lock.
"""

import math
from typing import NamedTuple

WAITS = (None, None, 0, 1, 2)


class Program(NamedTuple):
    #: What the main thread does first, so that the objects have been used before.
    prelude: tuple
    scripts: tuple
    #: Whether the last thread is a daemon, which nobody joins.
    daemon: bool
    max_delay: float


def _locks(random):
    lock = random.choice(("lock", "lock", "lock", "other lock", "rlock"))
    if lock != "rlock" and random.random() < 0.25:
        return ("locked", lock, None)
    return ("hold", lock, random.choice(WAITS), ())


def _nested(random):
    inner = random.choice((_sleeps, _sleeps, _locks, _events, _queues))(random)
    return ("hold", random.choice(("lock", "lock", "other lock", "rlock")), random.choice(WAITS), (inner,))


def _sleeps(random):
    return ("sleep", None, random.choice((1, 1, 2)))


def _events(random):
    return (random.choice(("set", "set", "clear", "is_set", "wait", "wait")), "event", random.choice(WAITS))


def _queues(random, name="queue"):
    return (random.choice(("put", "put", "get", "get", "qsize")), name, random.choice(WAITS))


def _queue_named(name):
    return lambda random: _queues(random, name)


def _tasks(random):
    return (random.choice(("put", "put", "get", "task_done", "task_done", "join_queue")), "queue", 0)


def _insides(random):
    return random.choice((("peek", "small", None), ("qsize", "small", None)))


def _semaphores(random):
    return (
        random.choice(("take", "take", "give")),
        random.choice(("tokens", "tokens", "bounded")),
        random.choice(WAITS),
    )


def _conditions(random):
    return (random.choice(("await", "await", "notify", "notify_all")), "condition", random.choice(WAITS))


def _barriers(random):
    return ("meet", "barrier", None)


def _futures(random):
    return (
        random.choice(("resolve", "result")),
        random.choice(("future", "future", "pool future")),
        random.choice(WAITS),
    )


def _actors(random):
    return (random.choice(("tell", "tell", "stop", "actor_alive")), "actor", None)


def _threads(random):
    return (random.choice(("join", "is_alive")), 0, random.choice(WAITS))


def _pipes(random):
    return (random.choice(("put", "get")), "socket", random.choice(WAITS))


def _variables(*names):
    return lambda random: (random.choice(("load", "load", "store", "add", "reset")), random.choice(names), None)


def _tables(random):
    deed = random.choice(("set item", "set item", "get item", "delete", "length", "copy"))
    return (deed, "table", None, random.choice("ab"))


def _lists(random):
    deed = random.choice(("append", "append", "set item", "get item", "length", "copy"))
    return (deed, random.choice(("list", "list", "other list")), None, 0)


def _spins(random):
    return ("spin", "attribute", None)


def _locked(inner):
    return lambda random: ("hold", "lock", random.choice(WAITS), (inner(random),))


_attributes = _variables("attribute", "slot")
SHARED_FAMILIES = {
    "attributes": [_attributes],
    "other variables": [_variables("class attribute", "global", "cell")],
    "a dict": [_tables],
    "lists": [_lists],
    "variables and locks": [_attributes, _locked(_attributes), _locked(_attributes), _sleeps],
    "variables that are handed over": [_variables("attribute"), _variables("attribute"), _events, _queues, _threads],
    "spin loops": [_attributes, _attributes, _attributes, _spins],
    "every kind of state": [_tables, _lists, _variables("global", "cell"), _locked(_lists)],
}
#: A program draws on one family, or its threads would seldom meet.
FAMILIES = {
    "locks": [_locks, _locks, _nested],
    "sleeps under locks": [_locks, _nested, _nested, _sleeps],
    "events": [_events, _events, _events, _sleeps],
    "a queue": [_queues, _queues, _queues, _sleeps],
    "a bounded queue": [_queue_named("small")] * 3 + [_sleeps],
    "other queues": [_queue_named("stack")] * 2 + [_queue_named("simple")] * 2 + [_sleeps],
    "tasks": [_tasks],
    "a queue's insides": [_queue_named("small"), _queue_named("small"), _insides],
    "a subclass of a queue": [_queue_named("subclass")],
    "semaphores": [_semaphores, _semaphores, _semaphores, _sleeps],
    "conditions": [_conditions, _conditions, _conditions, _sleeps],
    "barriers": [_barriers, _barriers, _locks],
    "futures": [_futures, _futures, _futures, _sleeps, _locks],
    "actors": [_actors, _actors, _actors, _futures],
    "threads": [_threads, _locks, _events, _sleeps],
    "sockets": [_pipes, _pipes, _pipes, _sleeps],
    "locks and queues": [_locks, _nested, _queues, _queue_named("small"), _events],
    **SHARED_FAMILIES,
}
#: The standard library builds these on a lock, so each deed is several steps, and there are far more orders.
_LONG_WINDED = ("a queue's insides", "a subclass of a queue", "semaphores", "conditions", "barriers", "futures")
#: Once a queue runs its own code, the longest waiter is woken first. The model has any, which is so with any delay.
_NEED_ANY_DELAY = ("a queue's insides", "a subclass of a queue")
_PRELUDES = (
    (("hold", "lock", None, ()), ("hold", "other lock", None, ()), ("hold", "rlock", None, ())),
    (("set", "event", None), ("clear", "event", None)),
    *[(("put", name, 0), ("get", name, 0)) for name in ("queue", "small", "stack", "simple", "socket")],
    *[(("put", name, 0),) for name in ("queue", "small")],
    (("give", "tokens", None), ("take", "tokens", 0)),
)


def draw_program(random, family):
    shapes = [(2, 2), (1, 1, 1), (2, 1, 1), (3, 1)] + ([] if family in _LONG_WINDED else [(2, 2, 1), (4, 2), (3, 3)])
    scripts = [[random.choice(FAMILIES[family])(random) for _ in range(length)] for length in random.choice(shapes)]
    random.shuffle(scripts)
    scripts[0] = [deed for deed in scripts[0] if deed[1] != 0]  # the first thread is the one that others join
    parts = random.sample(_PRELUDES, random.choice((0, len(_PRELUDES) - 2, len(_PRELUDES))))
    used = str(scripts)
    prelude = tuple(deed for part in parts for deed in part if repr(deed[1]) in used)
    max_delay = math.inf if family in _NEED_ANY_DELAY else random.choice((0, 0, math.inf))
    return Program(prelude, tuple(map(tuple, scripts)), random.random() < 0.2, max_delay)
