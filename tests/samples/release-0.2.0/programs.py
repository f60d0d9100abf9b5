"""The programs whose traces release 0.2.0 recorded in this folder. The traces name its lines: only add at the end."""

import queue
import threading
from concurrent.futures import ThreadPoolExecutor

import pykka

from frenzy_actors import Actor, Address, Event, Laws, Message, System


class Add(Message):
    amount: int


class Added(Event):
    amount: int


class Till(Actor):
    def receive(self, message):
        self.announce(Added(message.amount))


class Customer(Actor):
    def __init__(self, amount):
        super().__init__()
        self.amount = amount

    def on_start(self):
        self.send_later(self.amount / 10, self.address, Add(self.amount))

    def receive(self, message):
        self.send(Address("till"), message)
        self.stop()


class SmallestFirst(Laws):
    last = 0

    def see(self, event):
        if event.amount < self.last:
            self.broken("order", f"{event.amount} came after {self.last}")
        self.last = event.amount


shop = System(
    "shop", lambda: {"till": Till(), "ann": Customer(1), "bob": Customer(2)}, laws=SmallestFirst, events=[Added]
)


class Counter(pykka.ThreadingActor):
    count = 0

    def add(self, amount):
        self.count += amount
        return self.count


class Clerk(pykka.ThreadingActor):
    def bump(self, counter):
        counter.count = counter.count.get() + 1


def asks():
    counter = Counter.start().proxy()
    assert [counter.add(amount).get() for amount in (1, 2)] == [1, 3]
    pykka.ActorRegistry.stop_all()


def loses_an_update():
    counter = Counter.start().proxy()
    pykka.get_all([Clerk.start().proxy().bump(counter) for _ in range(2)])
    count = counter.count.get()
    pykka.ActorRegistry.stop_all()
    assert count == 2, "an update was lost"


def uses_every_primitive():
    lock, twice, changed, seats = threading.Lock(), threading.RLock(), threading.Condition(), threading.Semaphore(1)
    jobs, rung, arrivals = queue.Queue(1), threading.Event(), []
    counter = Counter.start().proxy()

    def work(name):
        rung.wait()
        with seats, twice, twice, lock:
            counter.add(jobs.get()).get()
        jobs.task_done()
        with changed:
            arrivals.append(name)
            changed.notify_all()

    timer, thread = threading.Timer(0.01, rung.set), threading.Thread(target=work, args=["thread"])
    timer.start()
    thread.start()
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work, "pool")
        jobs.put(1)
        jobs.put(2)
        jobs.join()
        with changed:
            changed.wait_for(lambda: len(arrivals) == 2)
        future.result()
    thread.join()
    timer.join()
    pykka.ActorRegistry.stop_all()
    assert arrivals == ["thread", "pool"], "the pool came first"


def takes_two_locks():
    left, right = threading.Lock(), threading.Lock()

    def take(first, second):
        with first, second:
            pass

    thread = threading.Thread(target=take, args=(left, right))
    thread.start()
    take(right, left)
    thread.join()
