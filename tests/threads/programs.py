"""Ordinary pykka programs, which know nothing of our tools."""

import _thread
import concurrent.futures
import contextlib
import queue
import threading
import time
from time import sleep

import pykka

GUARD = threading.Lock()
SLOTS = threading.Semaphore(1)
POOL = concurrent.futures.ThreadPoolExecutor(1)


class Worker(pykka.ThreadingActor):
    def on_receive(self, job):
        return job()


def together(*jobs):
    return pykka.get_all([Worker.start().ask(job, block=False) for job in jobs])


class Account(pykka.ThreadingActor):
    balance = 0

    def store(self, balance):
        self.balance = balance


class Teller(pykka.ThreadingActor):
    def deposit(self, account, amount):
        account.store(account.balance.get() + amount).get()


def lost_update():
    account = Account.start().proxy()
    pykka.get_all([Teller.start().proxy().deposit(account, amount) for amount in (1, 2)])
    assert account.balance.get() == 3


def one_deposit():
    account = Account.start().proxy()
    Teller.start().proxy().deposit(account, 5).get()
    assert account.balance.get() == 5
    pykka.ActorRegistry.stop_all()


class Peer(pykka.ThreadingActor):
    def greet(self, other, meet=int):
        meet()
        other.nod().get()

    def nod(self): ...


def mutual_ask(meet=int):
    left, right = Peer.start().proxy(), Peer.start().proxy()
    pykka.get_all([left.greet(right, meet), right.greet(left, meet)])


def sure_mutual_ask():
    mutual_ask(threading.Barrier(2).wait)


def cycle_beside_a_ticker():
    def tick():
        while True:
            time.sleep(0.01)

    threading.Thread(target=tick, daemon=True).start()
    sure_mutual_ask()


def asks_itself():
    ref = Worker.start()
    ref.ask(lambda: ref.ask(int))


def two_stops():
    ref = Worker.start()
    ref.stop(block=False)
    ref.stop()


def crossed_locks(meet=int):
    knife, fork = threading.Lock(), threading.RLock()

    def eat(first, second):
        with first:
            meet()
            with second:
                pass

    together(lambda: eat(knife, fork), lambda: eat(fork, knife))


def sure_crossed_locks():
    crossed_locks(threading.Barrier(2).wait)


def missed_notify():
    condition = threading.Condition()

    def signal():
        with condition:
            condition.notify()

    Worker.start().tell(signal)
    with condition:
        condition.wait()


def empty_queue():
    Worker.start().ask(queue.Queue().get)


def thread_left_waiting():
    threading.Thread(target=threading.Event().wait).start()


def actor_dies():
    Worker.start().tell(lambda: 1 / 0)


def timer_dies_later():
    threading.Timer(60, lambda: [][0]).start()


def never_ends():
    ref = Worker.start()
    while True:
        ref.ask(int)


def swallows_everything():
    ref = Worker.start()

    def persist():
        while True:
            try:
                ref.ask(int)
            except BaseException:
                continue

    ref.tell(persist)
    persist()


def slow_answer():
    Worker.start().ask(lambda: time.sleep(0.2), timeout=0.5)


def hours_pass():
    began, answers = time.monotonic(), queue.SimpleQueue()
    threading.Timer(7200, answers.put, ["late"]).start()
    with contextlib.suppress(pykka.Timeout):
        Worker.start().ask(lambda: sleep(600), timeout=0.1)
        raise AssertionError("the timeout comes first")
    assert answers.get(timeout=9000) == "late"
    assert 7200 <= time.monotonic() - began < 7201


def pools():
    ref = Worker.start()
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        futures = [pool.submit(ref.ask, job) for job in (int, str, list)]
        assert len(list(concurrent.futures.as_completed(futures))) == 3
    assert POOL.submit(ref.ask, int).result() == 0


def module_locks():
    ref = Worker.start()

    def guarded():
        with GUARD, SLOTS:
            ref.ask(int)

    together(guarded, guarded)


def polls():
    ref, done = Worker.start(), threading.Event()
    ref.tell(lambda: (time.sleep(5), done.set(), ref.stop(block=False)))
    while not done.is_set():
        pass
    while ref.is_alive():
        pass


def watches_the_clock():
    deadline = time.time() + 0.02
    while time.time() < deadline:
        pass


def ticks_for_ever():
    def tick():
        threading.Timer(1, ref.tell, [tick]).start()

    ref = Worker.start()
    ref.tell(tick)


class Owner(pykka.ThreadingActor):
    def on_start(self):
        self._leave = threading.Event()
        threading.Thread(target=self._leave.wait).start()

    def on_stop(self):
        self._leave.set()


def on_stop_ends_a_thread():
    Owner.start()


class Urgent(Worker):
    @staticmethod
    def _create_actor_inbox():
        return queue.LifoQueue(maxsize=1)


def own_inbox():
    ref = Urgent.start()
    assert pykka.get_all([ref.ask(int, block=False) for _ in range(3)]) == [0, 0, 0]


def sets_of_refs():
    refs = {Worker.start() for _ in range(5)}
    for proxy in {ref.proxy() for ref in refs}:
        proxy.actor_urn.get()
    for ref in refs:
        ref.ask(int)
    raise LookupError


def actor_waits_in_c():
    near = _thread.allocate_lock()
    near.acquire()
    together(lambda: near.acquire(timeout=2), near.release)


def main_waits_in_c():
    near = _thread.allocate_lock()
    near.acquire()
    Worker.start().tell(near.release)
    near.acquire(timeout=2)


def loops_for_ever():
    def loop():
        while True:
            pass

    Worker.start().ask(loop)
