"""Loops over very many objects, on two threads or before any. It imports nothing of ours."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

COUNT = 300_000


class Row:
    def __init__(self, price: int) -> None:
        self.price = price


class SlottedRow:
    __slots__ = ("price",)

    def __init__(self, price: int) -> None:
        self.price = price


def add_attributes(rows: list[Any]) -> None:
    assert sum(row.price for row in rows) == len(rows)


def add_values(rows: list[Any]) -> None:
    assert sum(row["price"] for row in rows) == len(rows)


def add_items(rows: list[Any]) -> None:
    assert sum(row[0] for row in rows) == len(rows)


def raise_prices(rows: list[Any]) -> None:
    for row in rows:
        row.price += 1


def make_and_drop() -> None:
    assert sum(Row(1).price for _ in range(COUNT)) == COUNT


def make_and_drop_dicts() -> None:
    assert sum(row["price"] for row in ({"price": 1} for _ in range(COUNT))) == COUNT


def together(*jobs: Callable[[], object]) -> None:
    threads = [threading.Thread(target=job) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def _many(make: Callable[[int], object]) -> list[Any]:
    return [make(1) for _ in range(COUNT)]


def _read_twice(make: Callable[[int], object], read: Callable[[list[Any]], None]) -> Callable[[], None]:
    job = partial(read, _many(make))
    return partial(together, job, job)


def _read_first() -> Callable[[], None]:
    rows = _many(Row)

    def program() -> None:
        add_attributes(rows)
        add_attributes(rows)
        together(int, int)

    return program


def _write_halves() -> Callable[[], None]:
    rows = _many(Row)
    return partial(together, partial(raise_prices, rows[::2]), partial(raise_prices, rows[1::2]))


#: Each makes its rows, and returns the program, so that only the loops are measured.
PROGRAMS: dict[str, Callable[[], Callable[[], None]]] = {
    "read": partial(_read_twice, Row, add_attributes),
    "read first": _read_first,
    "written": _write_halves,
    "dropped": lambda: partial(together, make_and_drop, make_and_drop),
    "slots": partial(_read_twice, SlottedRow, add_attributes),
    "dicts": partial(_read_twice, lambda price: {"price": price}, add_values),
    "dropped dicts": lambda: partial(together, make_and_drop_dicts, make_and_drop_dicts),
    "lists": partial(_read_twice, lambda price: [price], add_items),
    "tuples": partial(_read_twice, lambda price: (price,), add_items),
}
