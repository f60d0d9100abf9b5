"""The serving hatch. You are the hatch.

Around you: any number of cooks put() dishes, and any number of waiters take() them. A
cook waits while the hatch is full, and a waiter while it is empty.

The laws: the hatch never holds more than its size. Each dish is taken once, the oldest
first. Nobody waits for ever while there is work.
"""

import threading


class Hatch:
    def __init__(self, size: int) -> None:
        self.size = size
        self.dishes: list[str] = []
        self.changed = threading.Condition()

    def put(self, dish: str) -> None:
        with self.changed:
            if len(self.dishes) == self.size:
                self.changed.wait()
            self.dishes.append(dish)
            self.changed.notify_all()

    def take(self) -> str:
        with self.changed:
            if not self.dishes:
                self.changed.wait()
            self.changed.notify_all()
            return self.dishes.pop(0)
