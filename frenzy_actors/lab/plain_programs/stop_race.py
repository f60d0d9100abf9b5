"""A last order, and a kitchen that is closing."""

from typing import Any

import pykka


class Kitchen(pykka.ThreadingActor):
    def on_receive(self, message: str) -> str:
        return f"hot {message}"


class Waiter(pykka.ThreadingActor):
    def __init__(self, kitchen: Any) -> None:
        super().__init__()
        self.kitchen = kitchen
        self.tray = "empty"

    def on_receive(self, message: str) -> None:
        if self.kitchen.is_alive():
            # It is open, so it will answer.
            self.tray = self.kitchen.ask(message)
        else:
            self.tray = "an apology"


def main() -> None:
    kitchen = Kitchen.start()
    Waiter.start(kitchen).tell("soup")
    kitchen.stop(block=False)
