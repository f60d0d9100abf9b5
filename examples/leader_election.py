"""Leader election on a ring (Chang and Roberts), with laws that look at the nodes' fields and need no events.

Each node sends its number round the ring, and passes on only greater numbers. The one whose number comes back leads.
It then keeps a heartbeat going round, so the system is meant to run for ever.

In `hasty`, a node that has heard of no leader after a second takes the others for dead and leads, so two may lead.
In `trusting`, a node takes the first greater number that it passes on for the leader's, and never thinks again.
No two nodes ever lead, but the heartbeat goes round for ever past one that follows a loser: a livelock.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

from frenzy_actors import Actor, Address, Laws, Message, System

RING = (3, 1, 4, 2)


class Candidate(Message):
    number: int


class Heartbeat(Message):
    leader: int


class Timer(Message): ...


class Node(Actor[Candidate | Heartbeat | Timer]):
    def __init__(self, number: int, neighbour: str) -> None:
        self.number = number
        self.neighbour: Address[Candidate | Heartbeat] = Address(neighbour)
        self.leader: int | None = None

    def on_start(self) -> None:
        self.send(self.neighbour, Candidate(self.number))

    def receive(self, message: Candidate | Heartbeat | Timer) -> None:
        match message:
            case Candidate(number) if number > self.number:
                self.send(self.neighbour, message)
            case Candidate(number) if number == self.number:
                self.lead()
            case Heartbeat(leader) if leader == self.number:  # it has been all the way round
                self.send_later(1.0, self.address, Timer())
            case Heartbeat(leader):
                self.leader = leader
                self.send(self.neighbour, message)
            case Timer() if self.leader in (None, self.number):
                self.lead()

    def lead(self) -> None:
        self.leader = self.number
        self.send(self.neighbour, Heartbeat(self.number))


class HastyNode(Node):
    def on_start(self) -> None:
        super().on_start()
        self.send_later(1.0, self.address, Timer())  # the bug: the others may only be slow


class TrustingNode(Node):
    def receive(self, message: Candidate | Heartbeat | Timer) -> None:
        known = self.leader
        super().receive(message)
        if isinstance(message, Candidate) and message.number > self.number:
            self.leader = message.number
        self.leader = known or self.leader  # the bug: a greater number may still come


class OneLeader(Laws):
    def see_actors(self, actors: Mapping[str, Node]) -> None:
        leaders = [name for name, node in actors.items() if node.leader == node.number]
        if len(leaders) > 1:
            self.broken("at most one leader", f"{' and '.join(leaders)} both lead")

    def eventually(self, actors: Mapping[str, Node]) -> dict[str, bool]:
        return {"everyone follows the greatest": all(node.leader == max(RING) for node in actors.values())}


def actors(node: type[Node]) -> dict[str, Actor[Any]]:
    neighbours = (*RING[1:], RING[0])
    return {f"node-{mine}": node(mine, f"node-{theirs}") for mine, theirs in zip(RING, neighbours, strict=True)}


system = System("leader election", partial(actors, Node), laws=OneLeader, forever=True)
hasty = System("hasty leader election", partial(actors, HastyNode), laws=OneLeader, forever=True)
trusting = System("trusting leader election", partial(actors, TrustingNode), laws=OneLeader, forever=True)
