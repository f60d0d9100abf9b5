"""Threaded programs with one race each."""

import queue
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pykka

MARKUP = "</script><img src=x onerror=\"document.title='run'\"><!-- $data &amp;"


class Account:
    def __init__(self):
        self.balance = 100
        self.lock = threading.Lock()


def together(*functions):
    threads = [threading.Thread(target=each, name=f"teller-{n}") for n, each in enumerate(functions, 1)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def lost_update():
    account = Account()

    def deposit():
        with account.lock:
            seen = account.balance
        with account.lock:
            account.balance = seen + 10

    together(deposit, deposit)
    assert account.balance == 120


def two_forks():
    forks = [threading.Lock(), threading.Lock()]

    def eat(left, right):
        with left:  # noqa: SIM117
            with right:
                pass

    together(lambda: eat(*forks), lambda: eat(*reversed(forks)))


def diners(count):
    forks, seated = [threading.Lock() for _ in range(count)], threading.Barrier(count)

    def eat(seat):
        with forks[seat]:
            seated.wait()
            with forks[(seat + 1) % count]:
                pass

    together(*(partial(eat, seat) for seat in range(count)))


def five_diners():
    diners(5)


def fifteen_diners():
    diners(15)


def early_loss():
    """A write is lost at the start, and nobody looks until 2,800 steps later."""
    account = Account()

    def deposit():
        account.balance += 10

    together(deposit, deposit)
    for _ in range(1400):
        with account.lock:
            pass
    assert account.balance == 120


def wide_words():
    口座 = {"残高" * 40: 0}

    def deposit():
        口座["残高" * 40] += 1  # 読んでから書くまでのあいだに別のスレッドが割り込むことがあります

    names = ["東京本店の窓口係" * 9, "W" * 90, "Щ" * 90]
    threads = [threading.Thread(target=deposit, name=f"{name}-{n}") for n, name in enumerate(names)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sum(口座.values()) == 3, "残高が合いません。" * 30 + "M" * 200


def two_semaphores():
    printer, scanner = threading.Semaphore(), threading.Semaphore()

    def copy(first, second):
        with first, second:
            pass

    together(lambda: copy(printer, scanner), lambda: copy(scanner, printer))


def missed_notify():
    ready = threading.Condition()

    def wait():
        with ready:
            ready.wait()

    def wake():
        with ready:
            ready.notify()

    together(wait, wake)


def woken_too_soon():
    ready, dishes = threading.Condition(), []

    def wait():
        with ready:
            if ready.wait(timeout=1):
                assert dishes

    def wake():
        with ready:
            ready.notify()
        with ready:
            dishes.append("soup")

    together(wait, wake)


def last_job():
    jobs = queue.Queue()
    jobs.put("print")

    def work():
        if not jobs.empty():
            jobs.get()

    together(work, work)


def looks_too_soon():
    jobs, done = queue.Queue(), threading.Event()

    def work():
        jobs.get()
        done.set()

    threading.Thread(target=work).start()
    jobs.put("print")
    assert done.is_set()


def two_independent_races():
    """It fails if either is lost, and both are in the order in which the steps arise."""
    first, second = threading.Event(), threading.Event()
    threading.Thread(target=lambda: [first.is_set(), first.is_set(), first.set()]).start()
    threading.Thread(target=lambda: [*(second.is_set() for _ in range(9)), second.set()]).start()
    seen = [first.is_set(), second.is_set()]
    assert all(seen)


class Tally:
    def __init__(self):
        self.sold = self.paid = 0


def two_tallies():
    """It fails only if an update of each is lost."""
    tally = Tally()

    def sell():
        tally.sold += 1

    def pay():
        tally.paid += 1

    threads = [threading.Thread(target=each) for each in (sell, sell, pay, pay)]
    for each in threads:
        each.start()
    for each in threads:
        each.join()
    assert tally.sold == 2 or tally.paid == 2


def in_a_pool():
    box = {"n": 0}

    def add():
        seen = box["n"]
        box["n"] = seen + 1

    with ThreadPoolExecutor(2, thread_name_prefix="adder") as pool:
        for _ in range(2):
            pool.submit(add)
    assert box["n"] == 2


def drops_its_pool():
    """The worker ends when the pool dies, so whoever keeps the pool alive changes the run."""
    done, pool = threading.Event(), ThreadPoolExecutor(1)
    pool.submit(done.set)
    del pool
    assert done.is_set()


def always_fails():
    lock = threading.Lock()
    together(lambda: lock.acquire() and lock.release(), lambda: lock.acquire() and lock.release())
    raise ValueError(MARKUP)


def message_then_forks():
    library = Library.start()
    library.proxy().look_up().get()
    library.stop()
    two_forks()


class Library(pykka.ThreadingActor):
    is_open = True

    def close(self):
        self.is_open = False

    def look_up(self):
        if not self.is_open:
            raise LookupError("the library is closed")
        return ["track"]


class Core(pykka.ThreadingActor):
    def __init__(self, library):
        super().__init__()
        self._library, self.tracks = library, []

    def add(self):
        try:  # noqa: SIM105
            self.tracks += self._library.look_up().get()
        except LookupError:
            pass

    def count(self):
        return len(self.tracks)


class Chatter(pykka.ThreadingActor):
    def poll(self, core):
        for _ in range(15):
            core.count().get()


def buried():
    """One race that matters, and a swallowed exception, among dozens that do not."""
    library = Library.start().proxy()
    core = Core.start(library).proxy()
    chatters = [Chatter.start().proxy() for _ in range(2)]
    pykka.get_all([each.poll(core) for each in chatters])
    core.add()
    library.close()
    pykka.get_all([each.poll(core) for each in chatters])
    assert core.count().get() == 1
