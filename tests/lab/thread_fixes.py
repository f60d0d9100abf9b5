"""For each exercise on threads, right fixes by their style, and tempting wrong ones with words of the law they break.

They are model-labelled. Each is appended to the starter, and the first right one is the plainest.
"""

from textwrap import dedent, indent


def fix(name, body="", **fields):
    """A subclass with these fields and methods, under the starter's own name."""
    state = "".join(f"    self.{field} = {value}\n" for field, value in fields.items())
    inside = f"def __init__(self, *given):\n    super().__init__(*given)\n{state}{dedent(body)}"
    return f"\nimport queue, random, threading, time\nclass {name}({name}):\n{indent(inside, '    ')}\n"


def guarded(name, *methods, enter="self.big.acquire()", lock="threading.Lock()"):
    """Each of these methods holds one more lock."""
    body = "".join(
        f"def {each}(self, *given):\n{indent(dedent(enter).strip(), '    ')}\n"
        f"    try:\n        return super().{each}(*given)\n    finally:\n        self.big.release()\n"
        for each in methods
    )
    return fix(name, body, big=lock)


BACKING_OFF = """
    wait = 0.001
    while not self.big.acquire(blocking=False):
        time.sleep(wait * random.random())
        wait *= 2
"""
GIVING_UP = """
    for attempt in range(100):
        if self.big.acquire(timeout=1):
            break
    else:
        return False
"""


def on_a_worker(name, *methods):
    """A pool of one thread makes every call, as an actor would."""
    body = "".join(
        f"def {each}(self, *given):\n    return self.pool.submit(super().{each}, *given).result()\n" for each in methods
    )
    return POOLS + fix(name, body, pool="ThreadPoolExecutor(1)")


POOLS = "\nfrom concurrent.futures import ThreadPoolExecutor"

PAY = """
import random, threading, time
BANK = threading.Lock()
def settle(giver, taker, price):
    if giver.coins < price:
        return False
    giver.coins -= price
    taker.coins += price
    return True
def pay(giver, taker, price):
{}
"""


def paying(body):
    return PAY.format(indent(dedent(body), "    "))


IN_ORDER = """
    first, second = sorted((giver, taker), key=lambda purse: {})
    with first.lock, second.lock:
        return settle(giver, taker, price)
"""

HATCH = """
    def put(self, dish):
        with self.changed:
            {put} len(self.dishes) >= self.size:
                self.changed.wait()
            self.dishes.append(dish)
            self.changed.{notify}()
    def take(self):
        with self.changed:
            while not self.dishes:
                self.changed.wait()
            self.changed.{notify}()
            return self.dishes.pop({end})
"""

ROUNDS = """
    def wait(self):
        with self.changed:
            mine = self.round
            self.here += 1
            if self.here == {size}:
                self.here, self.round = 0, {following}
                self.changed.{notify}()
            while self.round == mine:
                self.changed.wait()
"""
TURNSTILES = """
    def wait(self):
        for change, last, turnstile in ((1, self.size, self.first), (-1, 0, self.second))[:{}]:
            with self.changed:
                self.here += change
                if self.here {}:
                    turnstile.release(self.size)
            turnstile.acquire()
"""
SEMAPHORES = {"first": "threading.Semaphore(0)", "second": "threading.Semaphore(0)"}

MOVE = """
    def move(self, name, here, there):
        prey = self.grid.get(there)
        if prey is not None:
            self.screen.ate(name, prey)
            del self.cells[prey]
        del self.grid[here]
        self.grid[there], self.cells[name] = name, there
        self.screen.moved(name, there)
"""
ONE_LOCK = """
    def play(self, name, steps):
        for step in steps:
            with self.lock:
                if name not in self.cells:
                    {}
                self.move(name, self.cells[name], self.beside(self.cells[name], step))
"""
#: Along one axis the cells are locked in the direction of the step, which the wrap makes a ring.
LOWER_FIRST = "(lambda cells: cells[::step[{0}]] if step[{0}] else sorted(cells))"
LOCKS_TOO_SOON = """
    def play(self, name, steps):
        while True:
            with self.lock:
                if (step := next(steps, None)) is None or name not in self.cells:
                    return
                self.move(name, self.cells[name], self.beside(self.cells[name], step))
"""
POLLS = """
    def play(self, name, steps):
        for step in steps:
            while not self.big.acquire(blocking=False):
                time.sleep(0.001)
            if is_alive := name in self.cells:
                self.move(name, self.cells[name], self.beside(self.cells[name], step))
            self.big.release()
            if not is_alive:
                return
"""
WORKER = """
    def step(self, name, step):
        if name in self.cells:
            self.move(name, self.cells[name], self.beside(self.cells[name], step))
            return True
    def play(self, name, steps):
        for step in steps:
            if not self.pool.submit(self.step, name, step).result():
                return
"""
CELL_LOCKS = """
    def play(self, name, steps):
        for step in steps:
            if (here := self.cells.get(name)) is None:
                return
            there = self.beside(here, step)
            first, second = {order}((here, there))
            with self.locks[first], self.locks[second]:
                if {eaten}:
                    return
                self.move(name, here, there)
"""


def by_cell(order="sorted", eaten="name not in self.cells"):
    locks = "{(x, y): threading.Lock() for x in range(self.size[0]) for y in range(self.size[1])}"
    return fix("Board", MOVE + CELL_LOCKS.format(order=order, eaten=eaten), locks=locks)


RIGHT = {
    "tip-jar": {
        "a lock": guarded("Jar", "add", "empty"),
        "backs off": guarded("Jar", "add", "empty", enter=BACKING_OFF),
        "a semaphore": guarded("Jar", "add", "empty", lock="threading.Semaphore()"),
        "spins": guarded("Jar", "add", "empty", enter="while not self.big.acquire(False):\n    pass"),
    },
    "last-ticket": {
        "a second lock": guarded("BoxOffice", "sell"),
        "a reentrant lock": guarded("BoxOffice", "sell", lock="self.lock = threading.RLock()"),
        "retries": guarded("BoxOffice", "sell", enter="while not self.big.acquire(timeout=5):\n    print('again')"),
    },
    "cold-cache": {
        "locks first": guarded("Cookbook", "get"),
        "looks twice, with a lock for each dish": fix(
            "Cookbook",
            """
            def get(self, dish):
                if dish not in self.recipes:
                    with self.locks.setdefault(dish, threading.Lock()):
                        if dish not in self.recipes:
                            self.recipes[dish] = self.fetch(dish)
                return self.recipes[dish]
            """,
            locks={},
        ),
    },
    "two-purses": {
        "by number": paying(IN_ORDER.format("purse.number")),
        "by address": paying(IN_ORDER.format("id(purse)")),
        "one global lock": paying("with BANK:\n    return settle(giver, taker, price)"),
        "lets go and tries again": paying(
            """
            while True:
                with giver.lock:
                    if taker.lock.acquire(blocking=False):
                        try:
                            return settle(giver, taker, price)
                        finally:
                            taker.lock.release()
                time.sleep(random.random() / 100)
            """
        ),
    },
    "doorbell": {
        "looks under the lock": fix(
            "Bell", "def wait(self):\n    with self.sound:\n        self.sound.wait_for(lambda: self.rung)"
        ),
        "an event": fix("Bell", wait="(event := threading.Event()).wait", ring="event.set"),
        "polls and counts": fix(
            "Bell", "def wait(self):\n    n = 0\n    while not self.rung:\n        n += 1\n        time.sleep(0.1)"
        ),
        "spins": fix("Bell", "def wait(self):\n    while not self.rung:\n        pass"),
    },
    "serving-hatch": {
        "while": fix("Hatch", HATCH.format(put="while", notify="notify_all", end=0)),
        "a queue": fix("Hatch", put="(dishes := queue.Queue(self.size)).put", take="dishes.get"),
        "semaphores": fix(
            "Hatch",
            """
            def put(self, dish):
                self.room.acquire()
                with self.changed:
                    self.dishes.append(dish)
                self.full.release()
            def take(self):
                self.full.acquire()
                with self.changed:
                    dish = self.dishes.pop(0)
                self.room.release()
                return dish
            """,
            room="threading.Semaphore(self.size)",
            full="threading.Semaphore(0)",
        ),
    },
    "notice-board": {
        "takes the room under the count": fix(
            "Door",
            """
            def start_reading(self):
                with self.count:
                    self.readers += 1
                    if self.readers == 1:
                        self.room.acquire()
            """,
        ),
        "a condition": fix(
            "Door",
            """
            def change(self, may, by):
                with self.changed:
                    self.changed.wait_for(may)
                    self.readers += by
                    self.changed.notify_all()
            def start_reading(self): self.change(lambda: self.readers >= 0, 1)
            def stop_reading(self): self.change(lambda: True, -1)
            def start_writing(self): self.change(lambda: self.readers == 0, -1)
            def stop_writing(self): self.change(lambda: True, 1)
            """,
            changed="threading.Condition()",
        ),
    },
    "tour-group": {
        "rounds": fix("Gate", ROUNDS.format(size="self.size", following="mine + 1", notify="notify_all"), round=0),
        "the library's": fix("Gate", wait="threading.Barrier(self.size).wait"),
        "two turnstiles": fix("Gate", TURNSTILES.format(2, "== last"), **SEMAPHORES),
    },
    "frenzy-threads": {
        "one lock": fix("Board", MOVE + ONE_LOCK.format("return"), lock="threading.Lock()"),
        "a lock for each cell, in order": by_cell(),
        "backs off": fix("Board", MOVE + POLLS, big="threading.Lock()"),
    },
}

#: These are the slowest to mark, so the benchmark has them all, and the tests one.
RIGHT_WITH_POOLS = {
    "tip-jar": {"a worker": on_a_worker("Jar", "add", "empty")},
    "last-ticket": {"a worker": on_a_worker("BoxOffice", "sell")},
    "cold-cache": {
        "a pool, and a future for each dish": POOLS
        + fix(
            "Cookbook",
            """
            def get(self, dish):
                with self.lock:
                    if dish not in self.recipes:
                        self.recipes[dish] = self.pool.submit(self.fetch, dish)
                    future = self.recipes[dish]
                return future.result()
            """,
            pool="ThreadPoolExecutor(4)",
        ),
    },
    "two-purses": {
        "a worker": POOLS
        + "\nPOOL = ThreadPoolExecutor(1)"
        + paying("return POOL.submit(settle, giver, taker, price).result()"),
    },
    "frenzy-threads": {"a worker": POOLS + fix("Board", MOVE + WORKER, pool="ThreadPoolExecutor(1)")},
}

WRONG = {
    "tip-jar": {
        "forgets empty": ("comes out once", guarded("Jar", "add")),
        "two workers": ("comes out once", on_a_worker("Jar", "add", "empty").replace("Executor(1)", "Executor(2)")),
        "one line": ("comes out once", guarded("Jar", "empty") + fix("Jar", "def add(self, n):\n    self.coins += n")),
        "sleeps": (
            "comes out once",
            fix("Jar", "def add(self, tip):\n    time.sleep(tip * 1000)\n    super().add(tip)"),
        ),
    },
    "last-ticket": {
        "takes its lock twice": ("deadlock", guarded("BoxOffice", "sell", lock="self.lock")),
        "gives up": ("turned away", guarded("BoxOffice", "sell", enter=GIVING_UP)),
    },
    "cold-cache": {
        "a new lock each time": (
            "only once",
            fix("Cookbook", "def get(self, dish):\n    with threading.Lock():\n        return super().get(dish)"),
        ),
        "leaves a placeholder": (
            "asked for",
            fix(
                "Cookbook",
                """
                def get(self, dish):
                    with self.lock:
                        if dish in self.recipes:
                            return self.recipes[dish]
                        self.recipes[dish] = None
                    self.recipes[dish] = self.fetch(dish)
                    return self.recipes[dish]
                """,
            ),
        ),
    },
    "two-purses": {
        "by coins": ("deadlock", paying(IN_ORDER.format("purse.coins"))),
        "by number, but for the ends of a row": (
            "deadlock",
            paying(IN_ORDER.format("purse.number if abs(giver.number - taker.number) != 3 else -purse.number")),
        ),
        "the giver's lock alone": ("counts", paying("with giver.lock:\n    return settle(giver, taker, price)")),
    },
    "doorbell": {
        "waits for a while": (
            "only once the bell",
            fix("Bell", "def wait(self):\n    with self.sound:\n        self.sound.wait_for(lambda: self.rung, 3600)"),
        ),
        "wakes one": (
            "deadlock",
            RIGHT["doorbell"]["looks under the lock"]
            + fix(
                "Bell", "def ring(self):\n    with self.sound:\n        self.rung = True\n        self.sound.notify()"
            ),
        ),
        "polls the wrong thing": (
            "stuck",
            fix("Bell", "def wait(self):\n    while self.sound:\n        time.sleep(1)"),
        ),
    },
    "serving-hatch": {
        "only the waiters loop": (
            "more than its size",
            fix("Hatch", HATCH.format(put="if", notify="notify_all", end=0)),
        ),
        "wakes one": ("deadlock", fix("Hatch", HATCH.format(put="while", notify="notify", end=0))),
        "a stack": ("oldest first", fix("Hatch", HATCH.format(put="while", notify="notify_all", end=-1))),
        "no limit": ("more than its size", fix("Hatch", put="(dishes := queue.Queue()).put", take="dishes.get")),
    },
    "notice-board": {
        "one at a time": ("deadlock", fix("Door", start_reading="self.room.acquire", stop_reading="self.room.release")),
        "writers do not lock": ("alone", fix("Door", start_writing="int", stop_writing="int")),
    },
    "tour-group": {
        "one turnstile": ("until everyone", fix("Gate", TURNSTILES.format(1, "% self.size == 0"), **SEMAPHORES)),
        "wakes one": (
            "deadlock",
            fix("Gate", ROUNDS.format(size="self.size", following="mine + 1", notify="notify"), round=0),
        ),
        "for two": (
            "until everyone",
            fix("Gate", ROUNDS.format(size="min(2, self.size)", following="not mine", notify="notify_all"), round=0),
        ),
    },
    "frenzy-threads": {
        "a lock for each cell, in no order": ("deadlock", by_cell(order="tuple")),
        "the upper cell first": ("deadlock", by_cell(order=LOWER_FIRST.format(1))),
        "the left cell first": ("deadlock", by_cell(order=LOWER_FIRST.format(0))),
        "one lock for a whole game": ("deadlock", guarded("Board", "play")),
        "one lock, held while a piece thinks": (
            "deadlock",
            fix("Board", MOVE + LOCKS_TOO_SOON, lock="threading.Lock()"),
        ),
        "two workers": ("share a cell", POOLS + fix("Board", MOVE + WORKER, pool="ThreadPoolExecutor(2)")),
        "does not look again": ("eaten piece neither", by_cell(eaten="False")),
        "the eaten go on": ("thread ends", fix("Board", MOVE + ONE_LOCK.format("continue"), lock="threading.Lock()")),
        "nobody moves": ("all its steps", fix("Board", "def play(self, name, steps):\n    pass")),
    },
}
