"""Two-phase commit: a coordinator asks two databases to vote, and then tells both what was decided.

In `hasty`, one lost message leaves a database locked for good. In `patient`, the coordinator repeats its decision
until it is acknowledged, and that survives the loss.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

from frenzy_actors import Actor, Address, Event, Laws, Message, System

DATABASES = ("north", "south")
TIMEOUT, RETRIES = 1.0, 1


class Prepare(Message): ...


class Vote(Message): ...


class Decision(Message):
    commit: bool


class Ack(Message): ...


class Timeout(Message): ...


class Retry(Message):
    left: int


class Changed(Event):
    database: str
    state: str


class Database(Actor[Prepare | Decision]):
    state = "idle"

    def receive(self, message: Prepare | Decision) -> None:
        if isinstance(message, Decision):
            if self.state in ("idle", "locked"):  # else it is a repeat
                self.become("committed" if message.commit else "aborted")
            self.reply(Ack())
        elif self.state == "idle":
            self.become("locked")
            self.reply(Vote())

    def become(self, state: str) -> None:
        self.state = state
        self.announce(Changed(self.name, state))


class Coordinator(Actor[Vote | Ack | Timeout | Retry]):
    def __init__(self, retries: int) -> None:
        self.retries = retries
        self.votes: set[str] = set()
        self.acks: set[str] = set()
        self.decision: Decision | None = None

    def on_start(self) -> None:
        for name in DATABASES:
            self.send(Address(name), Prepare())
        self.send_later(TIMEOUT, self.address, Timeout())

    def receive(self, message: Vote | Ack | Timeout | Retry) -> None:
        if isinstance(message, Ack):
            self.acks.add(self.sender)
        elif isinstance(message, Retry):
            self.spread(message.left)
        elif self.decision is None:
            if isinstance(message, Vote):
                self.votes.add(self.sender)
            if isinstance(message, Timeout) or len(self.votes) == len(DATABASES):
                self.decision = Decision(commit=isinstance(message, Vote))
                self.spread(self.retries)

    def spread(self, retries: int) -> None:
        assert self.decision is not None
        waiting = [name for name in DATABASES if name not in self.acks]
        for name in waiting:
            self.send(Address(name), self.decision)
        if waiting and retries:
            self.send_later(TIMEOUT, self.address, Retry(retries - 1))


class Atomic(Laws):
    def __init__(self) -> None:
        self.states = dict.fromkeys(DATABASES, "idle")

    def see(self, event: Event) -> None:
        if isinstance(event, Changed):
            self.states[event.database] = event.state
        if {"committed", "aborted"} <= set(self.states.values()):
            self.broken("all or nothing", f"the databases are {self.states}")

    def finish(self, summary: Mapping[str, Any]) -> None:
        if set(self.states.values()) not in ({"committed"}, {"aborted"}):
            self.broken("everyone decides", f"the databases are {self.states}")


def actors(retries: int) -> dict[str, Actor[Any]]:
    return {"coordinator": Coordinator(retries), **{name: Database() for name in DATABASES}}


hasty = System("hasty two-phase commit", partial(actors, 0), laws=Atomic, events=[Changed])
patient = System("patient two-phase commit", partial(actors, RETRIES), laws=Atomic, events=[Changed])
