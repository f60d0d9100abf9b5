"""Loops that do little but touch state, on two threads that share none of it. It imports nothing of ours."""

import threading
from collections.abc import Callable

LAPS = 100_000
hits = 0


class Account:
    def __init__(self) -> None:
        self.balance = 0
        self.history: list[int] = []
        self.partner = self

    def deposit(self, amount: int) -> None:
        self.balance += amount


def attribute() -> None:
    account = Account()
    for _ in range(LAPS):
        account.balance += 1


def method() -> None:
    account = Account()
    for _ in range(LAPS):
        account.deposit(1)


def chain() -> None:
    account = Account()
    for _ in range(LAPS):
        account.partner.balance += 1


def item() -> None:
    counts = dict.fromkeys(range(100), 0)
    for number in range(LAPS):
        counts[number % 100] += 1


def append() -> None:
    account = Account()
    for number in range(LAPS):
        account.history.append(number)


def variable() -> None:
    global hits
    for _ in range(LAPS):
        hits += 1


def cell() -> None:
    count = 0

    def add() -> None:
        nonlocal count
        for _ in range(LAPS):
            count += 1

    add()


def many_objects() -> None:
    accounts = [Account() for _ in range(100)]
    for _ in range(LAPS // 100):
        for account in accounts:
            account.balance += 1


def in_turn(loop: Callable[[], None]) -> None:
    for _ in range(2):
        thread = threading.Thread(target=loop)
        thread.start()
        thread.join()
