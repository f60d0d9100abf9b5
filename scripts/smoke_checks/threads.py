"""The checks of ordinary threaded code under the search, whose patches differ from one system to the next."""

import csv
from pathlib import Path
from xml.etree import ElementTree

from .commands import check, frenzy, holds, paste, same

PROGRAMS = """\
import asyncio, datetime, queue, socket, threading, time
from examples.deposits import Account

def over_a_pair(deposits_late):
    account, (near, far) = Account(), socket.socketpair()
    with near, far:
        thread = threading.Thread(target=lambda: (near.recv(1), account.deposit()))
        thread.start()
        if not deposits_late:
            account.deposit()
        far.sendall(b"x")
        if deposits_late:
            account.deposit()
        thread.join()
    assert account.balance == 20

def sound_pair():
    over_a_pair(False)

def racy_pair():
    over_a_pair(True)

async def in_a_loop(lock):
    account = Account()
    def deposit():
        with lock:
            account.deposit()
    await asyncio.sleep(3600)
    await asyncio.gather(asyncio.to_thread(deposit), asyncio.to_thread(deposit))
    assert account.balance == 20

def sound_loop():
    asyncio.run(in_a_loop(threading.Semaphore(1)))

def racy_loop():
    asyncio.run(in_a_loop(threading.Semaphore(2)))

def an_hour():
    clocks = (lambda: datetime.datetime.now().timestamp(), time.time, time.monotonic, time.perf_counter)
    before = [clock() for clock in clocks]
    time.sleep(3600)
    assert [round(clock() - then) for clock, then in zip(clocks, before)] == [3600] * 4

def given_back():
    pool, local = queue.Queue(), threading.local()
    class Lease:
        def __del__(self):
            pool.put("connection")
    threading.Thread(target=lambda: setattr(local, "lease", Lease())).start()
    assert pool.get() == "connection"
"""
LOCKED_JAR = """\
import threading

class Jar:
    def __init__(self):
        self.coins, self.lock = 0, threading.Lock()

    def add(self, tip):
        with self.lock:
            self.coins += tip

    def empty(self):
        with self.lock:
            coins, self.coins = self.coins, 0
        return coins
"""
DEPOSITS = ("explore", "examples/deposits.py:main", "--seed", 0)


@check
def shared_state() -> None:
    found = frenzy(*DEPOSITS, "--jobs", 2, status=1).out
    holds(found, "Data race on Account.balance")
    replayed = paste(found, "frenzy", "trace replay", status=1)
    holds(replayed.out + replayed.err, "AssertionError")


@check
def report() -> None:
    frenzy(*DEPOSITS, "--jobs", 1, "--output", "t.jsonl", "--report", "猫 report.html", status=1)
    frenzy("trace", "export", "t.jsonl", "--to", "html", "--output", "export.html")
    for name in ("猫 report.html", "export.html"):
        for part in ("<style", "<script", "deposits.py", "The race"):
            holds(Path(name).read_text(encoding="utf-8"), part)
    frenzy("trace", "export", "t.jsonl", "--to", "svg", "--output", "chart.svg")
    holds("".join(ElementTree.parse("chart.svg").getroot().itertext()), "deposit")


@check
def socket_pair() -> None:
    _passes("sound_pair", "--strategy", "exhaustive", complete=True)
    _loses_a_deposit("racy_pair")


@check
def asyncio_loop() -> None:
    _passes("sound_loop", "--runs", 30, complete=False)
    _loses_a_deposit("racy_loop")


@check
def virtual_time() -> None:
    """An hour's sleep takes no time, and `datetime.now` and the other clocks all see it."""
    _passes("an_hour", "--strategy", "exhaustive", complete=True)


@check
def thread_locals() -> None:
    """What a thread keeps in a `threading.local` is freed while the search still follows that thread."""
    _passes("given_back", "--strategy", "exhaustive", complete=True)


@check
def threads_exercise() -> None:
    """A class's folder is marked: the starter fails, with a report, and an answer with a lock passes."""
    Path("class").mkdir()
    frenzy("lab", "start", "tip-jar", "--output", "class/ann.py")
    Path("class/zoë.py").write_text(LOCKED_JAR, encoding="utf-8-sig", newline="\r\n")
    frenzy("lab", "check", "tip-jar", "class", "--csv", "marks.csv", "--report", "reports", "--jobs", 2, status=1)
    with open("marks.csv", encoding="utf-8-sig", newline="") as file:
        marks = {Path(row["file"]).name: row["passed"].lower() for row in csv.DictReader(file)}
    same(marks, {"ann.py": "false", "zoë.py": "true"})
    same(len(list(Path("reports").glob("*.html"))), 1)


def _passes(name: str, *options: object, complete: bool) -> None:
    Path("programs.py").write_text(PROGRAMS)
    found = frenzy("explore", f"programs.py:{name}", "--jobs", 1, "--json", *options).json
    same((found["failure"], found["complete"]), (None, complete))


def _loses_a_deposit(name: str) -> None:
    found = frenzy("explore", f"programs.py:{name}", "--seed", 0, "--jobs", 1, status=1).out
    holds(found, "write of 10 is lost")
    replayed = paste(found, "frenzy", "trace replay", status=1)
    holds(replayed.out + replayed.err, "AssertionError")
