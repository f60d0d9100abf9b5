"""The actors' threads: starting them, passing one on from an actor that has ended, and ending them all."""

import queue
import threading
from collections import deque
from collections.abc import Callable, Sequence

from .. import pykka_hooks
from ..actor import AnyActor

#: A thread whose actor has ended waits this long for another, and no more than this many do.
SPARE_SECONDS, MOST_SPARES = 0.25, 64
STOP_BATCH = 64
#: Once one thread has proved stuck, each of the others gets only this long.
SHORT_GRACE = 0.05

_Post = queue.SimpleQueue[AnyActor | None]


class Crew:
    def __init__(self, serve: Callable[[AnyActor], None], *, recycles: bool) -> None:
        self._serve = serve
        self._most_spares = MOST_SPARES if recycles else 0
        self._lock = threading.Lock()
        self._threads: set[threading.Thread] = set()
        self._spares: dict[threading.Thread, _Post] = {}
        self._ending: deque[threading.Thread] = deque()

    def start(self, actor: AnyActor) -> None:
        """Give an actor a thread of its own. Raises `RuntimeError` if the system refuses one."""
        with self._lock:
            while self._ending and not self._ending[0].is_alive():
                self._threads.discard(self._ending.popleft())
            thread, post = self._spares.popitem() if self._spares else (None, queue.SimpleQueue[AnyActor | None]())
        if thread is None:
            # A daemon, so that a handler which never returns is reported and cannot hang the exit.
            thread = threading.Thread(target=self._work, args=(post,), name=actor.name, daemon=True)
            thread.start()
            with self._lock:
                self._threads.add(thread)
        thread.name = actor.name
        pykka_hooks.register(actor, thread)
        post.put(actor)

    def end(self, actors: Sequence[AnyActor], grace: float) -> list[threading.Thread]:
        """Wait for every thread, having rung each actor's doorbell. Returns those that did not end."""
        stuck: dict[threading.Thread, None] = {}

        def join(thread: threading.Thread | None) -> None:
            if thread is not None and thread not in stuck:
                thread.join(SHORT_GRACE if stuck else grace)
                if thread.is_alive():
                    stuck[thread] = None

        with self._lock:
            self._most_spares = 0
            while self._spares:
                self._spares.popitem()[1].put(None)
        for first in range(0, len(actors), STOP_BATCH):  # in batches, to keep the GIL calm
            batch = actors[first : first + STOP_BATCH]
            for actor in batch:
                actor.actor_inbox.put(None)
            for actor in batch:
                join(pykka_hooks.thread_of(actor))
        while self._threads:  # one of them may still be starting others
            with self._lock:
                threads, self._threads = self._threads, set()
            for thread in threads:
                join(thread)
        return list(stuck)

    def _work(self, post: _Post) -> None:
        actor = post.get()
        while actor is not None:
            self._serve(actor)
            del actor  # so that it is freed now
            actor = self._wait_as_spare(post)
        self._ending.append(threading.current_thread())

    def _wait_as_spare(self, post: _Post) -> AnyActor | None:
        thread = threading.current_thread()
        with self._lock:
            if len(self._spares) >= self._most_spares:
                return None
            self._spares[thread] = post
        try:
            return post.get(timeout=SPARE_SECONDS)
        except queue.Empty:
            with self._lock:
                if self._spares.pop(thread, None) is not None:
                    return None
            return post.get()  # it was taken at the last moment
