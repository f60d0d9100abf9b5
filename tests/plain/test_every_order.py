"""`complete` must be true: the exhaustive search reaches just what a brute-force model of the same program does."""

import math
import queue
import threading
from random import Random

import pykka
import pytest

from frenzy_actors import explore
from frenzy_actors.plain.engine import PlainEngine, plain_bounds
from frenzy_actors.plain.patches.install import controlling
from frenzy_actors.plain.program import PlainProgram
from frenzy_actors.search.dpor import Exhaustive

#: A program draws on one family, or its threads would seldom meet.
FAMILIES = [
    ["add", "add", "try", "hold set", "is_set", "hold wait"],
    ["set", "clear", "is_set", "wait", "timed wait"],
    ["put", "put", "get", "get_nowait", "timed get", "qsize"],
    ["put", "put", "get"],
    ["put small", "put small", "get small", "get small"],
    ["tell", "tell", "stop", "is_alive"],
    ["resolve", "result", "timed result", "add", "tell"],
    ["take", "give", "give", "add"],
]


def draw_program(random):
    family = random.choice(FAMILIES)
    lengths = random.choice([(2, 2), (1, 1, 1), (2, 1, 1), (3, 1)])
    return [[random.choice(family) for _ in range(length)] for length in lengths]


class Keeper(pykka.ThreadingActor):
    def __init__(self, kept):
        super().__init__()
        self._kept = kept

    def on_receive(self, message):
        self._kept.append(message)


class Real:
    """The program, on real objects."""

    def __init__(self, scripts):
        self.lock, self.event, self.tokens = threading.Lock(), threading.Event(), threading.Semaphore(0)
        self.items, self.small, self.future = queue.Queue(), queue.Queue(1), pykka.ThreadingFuture()
        self.added, self.kept, self.seen = [], [], [[] for _ in scripts]
        self.keeper = Keeper.start(self.kept)
        threads = [threading.Thread(target=self.follow, args=each) for each in enumerate(scripts)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    def follow(self, me, script):
        for deed in script:
            try:
                self.seen[me].append(self.do(deed, me))
            except (queue.Empty, queue.Full, pykka.Timeout, pykka.ActorDeadError):
                self.seen[me].append("refused")

    def do(self, deed, me):
        if deed.startswith("hold "):
            with self.lock:
                return self.do(deed.removeprefix("hold "), me)
        if deed in ("add", "try"):
            if not self.lock.acquire(blocking=deed == "add"):
                return "refused"
            self.added.append(me)
            return self.lock.release()
        return {
            "set": self.event.set,
            "clear": self.event.clear,
            "is_set": self.event.is_set,
            "wait": self.event.wait,
            "timed wait": lambda: self.event.wait(1),
            "put": lambda: self.items.put(me),
            "get": self.items.get,
            "get_nowait": self.items.get_nowait,
            "timed get": lambda: self.items.get(timeout=1),
            "qsize": self.items.qsize,
            "put small": lambda: self.small.put(me),
            "get small": self.small.get,
            "tell": lambda: self.keeper.tell(me),
            "stop": lambda: self.keeper.stop(block=False) and None,
            "is_alive": self.keeper.is_alive,
            "resolve": lambda: self.future.set(me),
            "result": self.future.get,
            "timed result": lambda: self.future.get(timeout=1),
            "take": self.tokens.acquire,
            "give": self.tokens.release,
        }[deed]()


def searched(scripts, max_delay):
    made, outcomes = [], set()
    engine = PlainEngine(PlainProgram(lambda: made.append(Real(scripts))), plain_bounds(max_delay))
    chooser = Exhaustive()
    while not chooser.done:
        run = engine.play(engine.cases(0)[0], chooser)
        if run.law is not None:
            outcomes.add(run.law)
        elif not run.controller.ending.unfinished:
            outcomes.add((tuple(map(tuple, made[-1].seen)), tuple(made[-1].added), tuple(made[-1].kept)))
        if run.needs_restart:
            chooser = Exhaustive()
        else:
            chooser.finish_run(run.blocked)
    assert chooser.incomplete_reason is None
    return outcomes


#: The model's atomic operations for each deed that has more than one. The one marked ! gives the result.
PARTS = {
    "add": ["lock", "!append"],
    "try": ["try", "!append"],
    "hold set": ["lock", "!set", "unlock"],
    "hold wait": ["lock", "look", "!wait", "unlock"],
    "wait": ["look", "!wait"],
    "timed wait": ["look", "!timed wait"],
    "tell": ["check", "!tell"],
    "stop": ["quiet check", "!stop"],
}
START = {
    **dict.fromkeys(("locked", "flag", "stopped"), False),
    **dict.fromkeys(("items", "small", "future", "mail", "added", "kept"), ()),
    **dict.fromkeys(("asleep", "woken"), frozenset()),
    "tokens": 0,
}
BLOCKED, SKIP = object(), object()


def operate(name, me, s, may_time_out):
    """An operation's result and its changes to the state. SKIP leaves out the next one, with this result."""
    if name.startswith("timed "):
        result = operate(name.removeprefix("timed "), me, s, False)
        timed_out = (False, {"asleep": s["asleep"] - {me}}) if name == "timed wait" else ("refused", {})
        return timed_out if result is BLOCKED and may_time_out else result
    match name:
        case "lock" | "try" if not s["locked"]:
            return None, {"locked": True}
        case "try":
            return SKIP, "refused"
        case "check" | "quiet check":
            return (SKIP, "refused" if name == "check" else None) if s["stopped"] else (None, {})
        case "append":
            return None, {"added": (*s["added"], me), "locked": False}
        case "unlock":
            return None, {"locked": False}
        case "set":
            return None, {"flag": True, "asleep": frozenset(), "woken": s["woken"] | s["asleep"]}
        case "clear":
            return None, {"flag": False}
        case "is_set":
            return s["flag"], {}
        case "look":
            return (SKIP, True) if s["flag"] else (None, {"asleep": s["asleep"] | {me}})
        case "wait" if me in s["woken"]:
            return True, {"woken": s["woken"] - {me}}
        case "put":
            return None, {"items": (*s["items"], me)}
        case "get" | "get_nowait" if s["items"]:
            return s["items"][0], {"items": s["items"][1:]}
        case "get_nowait":
            return "refused", {}
        case "qsize":
            return len(s["items"]), {}
        case "put small" if not s["small"]:
            return None, {"small": (me,)}
        case "get small" if s["small"]:
            return s["small"][0], {"small": ()}
        case "tell" | "stop":
            return None, {"mail": (*s["mail"], me if name == "tell" else "stop")}
        case "is_alive":
            return not s["stopped"], {}
        case "resolve":
            return ("refused", {}) if s["future"] else (None, {"future": (me,)})
        case "result" if s["future"]:
            return s["future"][0], {}
        case "take" if s["tokens"]:
            return True, {"tokens": s["tokens"] - 1}
        case "give":
            return None, {"tokens": s["tokens"] + 1}
    return BLOCKED


def moves(state, rests, seen, may_time_out):
    if state["mail"] and not state["stopped"]:
        first, change = state["mail"][0], {"mail": state["mail"][1:]}
        yield (
            state | change | ({"stopped": True} if first == "stop" else {"kept": (*state["kept"], first)}),
            rests,
            seen,
        )
    for me, rest in enumerate(rests):
        if rest and (done := operate(rest[0].lstrip("!"), me, state, may_time_out)) is not BLOCKED:
            if done[0] is SKIP:
                change, left, results = {}, rest[2:], (done[1],)
            else:
                change, left, results = done[1], rest[1:], (done[0],) * rest[0].startswith("!")
            yield (
                state | change,
                (*rests[:me], left, *rests[me + 1 :]),
                (*seen[:me], seen[me] + results, *seen[me + 1 :]),
            )


def brute_force(scripts, max_delay):
    rests = tuple(tuple(part for deed in script for part in PARTS.get(deed, [f"!{deed}"])) for script in scripts)
    outcomes, visited, stack = set(), set(), [(START, rests, ((),) * len(scripts))]
    while stack:
        state, rests, seen = stack.pop()
        if (key := (tuple(state.values()), rests, seen)) not in visited:
            visited.add(key)
            stack += (onward := list(moves(state, rests, seen, bool(max_delay))))
            if not onward:
                outcomes.add("deadlock" if any(rests) else (seen, state["added"], state["kept"]))
    return outcomes


@pytest.mark.parametrize("seed", range(4))
def test_the_search_reaches_just_the_outcomes_of_brute_force(seed):
    random = Random(seed)
    with controlling():
        for _ in range(20):
            scripts = draw_program(random)
            max_delay = math.inf if "timed" in str(scripts) else random.choice((0, math.inf))
            assert searched(scripts, max_delay) == brute_force(scripts, max_delay), (scripts, max_delay)


class Sender(pykka.ThreadingActor):
    def on_receive(self, order):
        receiver, count = order
        for number in range(count):
            receiver.tell((self.actor_urn, number))


@pytest.mark.parametrize(("senders", "each", "orders"), [(4, 1, 24), (2, 3, 20), (3, 2, 90)])
def test_a_fan_in_takes_about_as_many_runs_as_it_has_orders(senders, each, orders):
    arrivals = []

    def fan_in():
        arrivals.append(kept := [])
        receiver = Keeper.start(kept)
        pykka.get_all([Sender.start().ask((receiver, each), block=False) for _ in range(senders)])
        pykka.ActorRegistry.stop_all()

    found = explore(fan_in, strategy="exhaustive")
    assert found.complete
    assert len({tuple(kept) for kept in arrivals if len(kept) == senders * each}) == orders
    assert found.runs <= 1.2 * orders
