"""Programs with no data race."""

import asyncio
import queue
import threading
from concurrent.futures import ThreadPoolExecutor

import pykka

from .kinds import Counter, together

HEALTHY = {}


def healthy(function):
    HEALTHY[function.__name__] = function
    return function


@healthy
def short_lived_objects_at_one_address():
    def work():
        for _ in range(300):
            items, counter = [], Counter()
            items.append(counter)
            counter.add()

    together(work, work)


@healthy
def closures_of_one_function():
    def work():
        count = 0

        def add():
            nonlocal count
            count += 1

        add()

    together(work, work)


@healthy
def an_item_each():
    results, by_name = [0, 0], {}

    def work(number):
        results[number] += 1
        by_name[number] = number

    together(lambda: work(0), lambda: work(1))
    assert (results, by_name) == ([1, 1], {0: 0, 1: 1})


@healthy
def a_thread_local():
    class Own(threading.local):
        count = 0

    own = Own()
    together(*[lambda: Counter.add(own)] * 2)


@healthy
def a_property_with_a_lock_inside():
    class Safe:
        def __init__(self):
            self._lock, self._value = threading.Lock(), 0

        @property
        def value(self):
            with self._lock:
                return self._value

        @value.setter
        def value(self, value):
            with self._lock:
                self._value = value

    safe = Safe()

    def work():
        safe.value = safe.value

    together(work, work)


@healthy
def a_container_with_a_lock_inside():
    class Safe(list):
        def __init__(self):
            self.lock = threading.Lock()

        def append(self, item):
            with self.lock:
                super().append(item)

    safe = Safe()
    together(*[lambda: safe.append(1)] * 2)


def _handed_over(make):
    def program():
        counter, (give, take) = Counter(), make()
        together(lambda: (take(), counter.add()), lambda: (counter.add(), give()))

    return program


def _through_a_condition():
    condition, given = threading.Condition(), []

    def give():
        with condition:
            given.append(True)
            condition.notify()

    def take():
        with condition:
            condition.wait_for(lambda: given)

    return give, take


HEALTHY |= {
    f"handed_over_by_{name}": _handed_over(make)
    for name, make in {
        "a_queue": lambda: (lambda box: (lambda: box.put(1), box.get))(queue.Queue()),
        "a_simple_queue": lambda: (lambda box: (lambda: box.put(1), box.get))(queue.SimpleQueue()),
        "an_event": lambda: (lambda event: (event.set, event.wait))(threading.Event()),
        "a_semaphore": lambda: (lambda slots: (slots.release, slots.acquire))(threading.Semaphore(0)),
        "a_barrier": lambda: (threading.Barrier(2).wait,) * 2,
        "a_future": lambda: (lambda future: (future.set, future.get))(pykka.ThreadingFuture()),
        "a_condition": _through_a_condition,
    }.items()
}


@healthy
def handed_to_a_pool_and_back():
    counter = Counter()
    with ThreadPoolExecutor(2) as pool:
        for _ in range(2):
            counter.add()
            pool.submit(counter.add).result()
    assert counter.count == 4


@healthy
def tasks_that_are_done():
    counter, jobs = Counter(), queue.Queue()

    def work():
        jobs.get().add()
        jobs.task_done()

    threading.Thread(target=work).start()
    counter.add()
    jobs.put(counter)
    jobs.join()
    assert counter.count == 2


@healthy
def handed_to_an_actor_and_back():
    class Adder(pykka.ThreadingActor):
        def __init__(self):
            super().__init__()
            self.handled = []

        def on_receive(self, counter):
            self.handled.append(counter)
            counter.add()

        def on_stop(self):
            self.handled[0].add()

    counter, adder = Counter(), Adder.start()
    counter.add()
    adder.ask(counter)
    counter.add()
    adder.stop()
    assert counter.count == 4


@healthy
def an_actor_that_is_stopped_after_the_verdict():
    class Closer(pykka.ThreadingActor):
        def on_stop(self):
            counter.add()

    counter = Counter()
    Closer.start()
    Closer.start()
    counter.add()


@healthy
def a_result_that_is_waited_for_inside_the_call():
    results, box = [], queue.Queue()
    together(lambda: results.append(box.get()), lambda: (results.append(0), box.put(1)))
    assert results == [0, 1]


@healthy
def coroutines_on_one_thread():
    async def main():
        counter = Counter()

        async def add():
            counter.count += await asyncio.sleep(0, 1)

        await asyncio.gather(add(), add())

    asyncio.run(main())
