"""The programs whose traces release 0.3.0 recorded in this folder. The traces name its lines: only add at the end."""

import socket
import threading

from frenzy_actors import Actor, Address, Laws, Message, System


class Counter:
    count = 0

    def add(self):
        seen = self.count
        self.count = seen + 1


def loses_an_update():
    counter = Counter()
    threads = [threading.Thread(target=counter.add) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert counter.count == 2, "an update was lost"


def mixes_two_writers():
    left, right = socket.socketpair()
    with left, right:
        threads = [threading.Thread(target=left.sendall, args=[each]) for each in (b"a", b"b")]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert right.recv(2) == b"ab", "the second writer came first"


class AfterYou(Message):
    pass


class Walker(Actor):
    def __init__(self, other):
        super().__init__()
        self.other, self.passed = Address(other), False

    def on_start(self):
        self.send(self.other, AfterYou())

    def receive(self, message):
        self.reply(AfterYou())


class SomeonePasses(Laws):
    def eventually(self, actors):
        return {"someone passes": any(actor.passed for actor in actors.values())}


corridor = System(
    "corridor", lambda: {"left": Walker("right"), "right": Walker("left")}, laws=SomeonePasses, forever=True
)


def test_counting(tmp_path):
    loses_an_update()
