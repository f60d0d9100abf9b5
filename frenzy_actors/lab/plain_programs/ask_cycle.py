"""Two neighbours who borrow from each other."""

from typing import Any

import pykka


class Neighbour(pykka.ThreadingActor):
    def __init__(self, has: str, street: dict[str, Any], other: str) -> None:
        super().__init__()
        self.__street, self.__other = street, other
        self.has = [has]

    @property
    def next_door(self) -> Any:
        return self.__street[self.__other]

    def on_receive(self, message: str) -> str | None:
        if message == "bake":
            # The answer will only take a moment.
            self.has.append(self.next_door.ask("lend"))
            return None
        return self.has[0]


class Ann(Neighbour):
    pass


class Bob(Neighbour):
    pass


def main() -> None:
    street: dict[str, Any] = {}
    ann = street["ann"] = Ann.start("flour", street, "bob")
    bob = street["bob"] = Bob.start("eggs", street, "ann")
    ann.tell("bake")
    bob.tell("bake")
