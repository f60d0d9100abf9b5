"""A generated program on real objects, and every outcome that the exhaustive search reaches with it."""

import concurrent.futures
import queue
import socket
import threading
import time
from contextlib import closing

import pykka

from frenzy_actors.core.options import Options
from frenzy_actors.instrument.races.foreign import has_gil
from frenzy_actors.search.dpor import Exhaustive
from frenzy_actors.threads import ThreadEngine, ThreadProgram, thread_bounds

from . import shared

REFUSALS = (
    *(queue.Empty, queue.Full, pykka.Timeout, pykka.ActorDeadError),
    *(TimeoutError, BlockingIOError, ValueError, concurrent.futures.InvalidStateError),
)


class Keeper(pykka.ThreadingActor):
    def __init__(self, kept):
        super().__init__()
        self._kept = kept

    def on_receive(self, message):
        self._kept.append(message)


class Subclass(queue.Queue):
    pass


class SocketPair:
    """A queue of small numbers. Each call has a socket object of its own, since a timeout belongs to the object."""

    def __init__(self):
        self._in, self._out = socket.socketpair()

    def put(self, number, timeout):
        self._in.send(bytes([number + 1]))

    def get(self, timeout):
        reader = socket.socket(fileno=self._out.fileno())
        try:
            reader.settimeout(timeout or None)
            return reader.recv(1, socket.MSG_DONTWAIT if timeout == 0 else 0)[0] - 1
        finally:
            reader.detach()

    def close(self):
        self._in.close()
        self._out.close()


class Real:
    def __init__(self, program):
        self.program, self.order = program, {name: [] for name in ("lock", "other lock", "rlock", "actor")}
        self.seen = [[] for _ in program.scripts]
        self.objects = {}

    def close(self):
        if "socket" in self.objects:
            self.objects["socket"].close()

    def run(self):
        makers = {
            **{"lock": threading.Lock, "other lock": threading.Lock, "rlock": threading.RLock},
            **{"queue": queue.Queue, "stack": queue.LifoQueue, "simple": queue.SimpleQueue, "socket": SocketPair},
            **{"small": lambda: queue.Queue(1), "subclass": lambda: Subclass(1), "event": threading.Event},
            **{"tokens": lambda: threading.Semaphore(0), "bounded": lambda: threading.BoundedSemaphore(1)},
            **{"condition": threading.Condition, "barrier": lambda: threading.Barrier(2)},
            **{"future": pykka.ThreadingFuture, "pool future": concurrent.futures.Future},
            "actor": lambda: Keeper.start(self.order["actor"]),
        }
        program, self.shared = self.program, shared.Shared()
        self.objects = {name: make() for name, make in makers.items() if repr(name) in str(program)}
        self.follow(-1, program.prelude, [])
        threads = [
            threading.Thread(target=self.follow, args=(me, script, self.seen[me]))
            for me, script in enumerate(program.scripts)
        ]
        self.objects[0], threads[-1].daemon = threads[0], program.daemon
        for thread in threads:
            thread.start()
        for thread in threads[: -1 if program.daemon else None]:
            thread.join()

    def follow(self, me, script, seen):
        for deed in script:
            try:
                seen.append(self.do(me, seen, *deed))
            except REFUSALS:
                seen.append("refused")

    def do(self, me, seen, deed, name, wait, inner=()):
        if name in shared.NAMES:
            return self.shared.do(me, deed, name, inner)
        it = self.objects.get(name)
        match deed:
            case "hold":
                if not (it.acquire(False) if wait == 0 else it.acquire(timeout=-1 if wait is None else wait)):
                    return "refused"
                self.order[name].append(me)
                self.follow(me, inner, seen)
                return it.release()
            case "sleep":
                return time.sleep(wait)
            case "wait" | "join":
                result = getattr(it, deed)(wait)
                return result if deed == "wait" else None
            case "put":
                return it.put_nowait(me) if wait == 0 and name != "socket" else it.put(me, timeout=wait)
            case "get":
                return it.get_nowait() if wait == 0 and name != "socket" else it.get(timeout=wait)
            case "join_queue":
                return it.join()
            case "peek":
                with it.mutex:
                    return tuple(it.queue)
            case "take":
                return it.acquire(False) if wait == 0 else it.acquire(timeout=wait)
            case "give":
                return it.release()
            case "await" | "notify" | "notify_all":
                with it:
                    return it.wait(wait) if deed == "await" else getattr(it, deed)()
            case "meet":
                return it.wait()
            case "resolve":
                return it.set(me) if name == "future" else it.set_result(me)
            case "result":
                return it.get(timeout=wait) if name == "future" else it.result(wait)
            case "tell":
                return it.tell(me)
            case "stop":
                return it.stop(block=False) and None
            case "actor_alive":
                return it.is_alive()
        return getattr(it, deed)()

    def outcome(self):
        return tuple(map(tuple, self.seen)), tuple(map(tuple, self.order.values()))


def searched(program, most_runs=20_000):
    """None if it takes more runs than that."""
    latest, watch = [None], any(repr(name) in str(program) for name in shared.NAMES)
    engine = ThreadEngine(
        ThreadProgram(lambda: latest[0].run()), thread_bounds(Options(max_delay=program.max_delay)), watch
    )
    engine.knowledge.afresh.lasting.is_on = False  # each run gets a `Real` of its own, which cannot be played twice
    with engine.ready():
        return _outcomes(engine, program, latest, most_runs)


def _outcomes(engine, program, latest, most_runs):
    chooser, outcomes = Exhaustive(), set()
    for _ in range(most_runs):
        with closing(Real(program)) as latest[0]:
            run = engine.play(engine.cases(0)[0], chooser)
        # With no GIL, `tuple(box)` is not one step. The brute force takes it for one, as the orders that are played do.
        assert run.incomplete_reason is None or (not has_gil() and "into the middle" in run.incomplete_reason)
        engine.knowledge.switch_points |= run.discovered
        if run.law is not None:
            outcomes.add(run.law)
        elif not run.unfinished:
            outcomes.add(latest[0].outcome())
        if run.needs_restart:
            chooser = Exhaustive()
        else:
            chooser.finish_run(run.blocked)
        if chooser.done:
            assert chooser.incomplete_reason is None
            return outcomes
    return None
