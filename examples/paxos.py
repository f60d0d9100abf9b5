"""Single-decree Paxos: three servers agree on one value, whichever client's it is.

Each client puts its own letter and then reads the value back. To the clients the servers must look like one register.
In `forgetful`, a leader proposes its own value without asking what a majority may have accepted already. That passes
nearly every run, and the search by states finds the shortest one in which two clients read different values.
"""

from functools import partial
from typing import Any, NamedTuple

from frenzy_actors import Actor, Address, Event, Laws, Message, System

SERVERS = ("server-0", "server-1", "server-2")
MAJORITY = len(SERVERS) // 2 + 1


class Ballot(NamedTuple):
    round: int
    leader: int


class Proposal(NamedTuple):
    client: str
    value: str


class Vote(NamedTuple):
    ballot: Ballot
    proposal: Proposal


class Put(Message):
    value: str


class PutOk(Message): ...


class Get(Message): ...


class GetOk(Message):
    value: str


class Prepare(Message):
    ballot: Ballot


class Prepared(Message):
    ballot: Ballot
    accepted: Vote | None


class Accept(Message):
    vote: Vote


class Accepted(Message):
    ballot: Ballot


class Decided(Message):
    vote: Vote


class Server(Actor[Message]):
    def __init__(self, number: int) -> None:
        self.number = number
        self.ballot = Ballot(0, 0)
        self.proposal: Proposal | None = None
        # Sorted and frozen, since a dict that was filled in another order would be another state.
        self.promises: tuple[tuple[str, Vote | None], ...] = ()
        self.accepts: frozenset[str] = frozenset()
        self.accepted: Vote | None = None
        self.decided = False

    def receive(self, message: Message) -> None:
        match message:
            case Get() if self.decided and self.accepted:
                self.reply(GetOk(self.accepted.proposal.value))
            case _ if self.decided:
                pass
            case Put(value) if self.proposal is None:
                self.proposal = Proposal(self.sender, value)
                self.ballot = Ballot(self.ballot.round + 1, self.number)
                self.promises = ((self.name, self.accepted),)
                self.tell_peers(Prepare(self.ballot))
            case Prepare(ballot) if ballot > self.ballot:
                self.ballot = ballot
                self.reply(Prepared(ballot, self.accepted))
            case Prepared(ballot, accepted) if ballot == self.ballot:
                self.promises = tuple(sorted({**dict(self.promises), self.sender: accepted}.items()))
                if len(self.promises) == MAJORITY:
                    self.proposal = self.choose()
                    self.accepted = Vote(ballot, self.proposal)
                    self.accepts |= {self.name}
                    self.tell_peers(Accept(self.accepted))
            case Accept(vote) if vote.ballot >= self.ballot:
                self.ballot, self.accepted = vote.ballot, vote
                self.reply(Accepted(vote.ballot))
            case Accepted(ballot) if ballot == self.ballot and self.proposal:
                self.accepts |= {self.sender}
                if len(self.accepts) == MAJORITY:
                    self.decided = True
                    self.tell_peers(Decided(Vote(ballot, self.proposal)))
                    self.send(Address(self.proposal.client), PutOk())
            case Decided(vote):
                self.ballot, self.accepted, self.decided = vote.ballot, vote, True

    def choose(self) -> Proposal:
        """A value that a majority may have accepted already must win over this server's own."""
        assert self.proposal is not None
        votes = [vote for _, vote in self.promises if vote is not None]
        return max(votes).proposal if votes else self.proposal

    def tell_peers(self, message: Message) -> None:
        for peer in SERVERS:
            if peer != self.name:
                self.send(Address(peer), message)


class ForgetfulServer(Server):
    def choose(self) -> Proposal:
        assert self.proposal is not None
        return self.proposal  # the bug


class Wrote(Event):
    """The client's Put has finished, and its Get has begun."""

    letter: str


class Read(Event):
    letter: str
    value: str


class Client(Actor[PutOk | GetOk]):
    def __init__(self, letter: str, put_at: str, get_at: str) -> None:
        self.letter, self.put_at, self.get_at = letter, put_at, get_at
        self.has_written = False

    def on_start(self) -> None:
        self.send(Address(self.put_at), Put(self.letter))

    def receive(self, message: PutOk | GetOk) -> None:
        if isinstance(message, GetOk):
            self.announce(Read(self.letter, message.value))
        elif not self.has_written:
            self.has_written = True
            self.announce(Wrote(self.letter))
            self.send(Address(self.get_at), Get())


#: A client's letter, and 0 for its Put or 1 for its Get.
Operation = tuple[str, int]


class Linearizable(Laws):
    """The operations fit one order, in which each comes after all that had finished when it began."""

    def __init__(self, letters: str) -> None:
        #: For each client: how many of its operations have finished, what had when its Get began, and what it read.
        self.finished = dict.fromkeys(letters, 0)
        self.before_get: dict[str, tuple[Operation, ...]] = dict.fromkeys(letters, ())
        self.read = dict.fromkeys(letters, "")

    def see(self, event: Event) -> None:
        if isinstance(event, Wrote):
            self.finished[event.letter] = 1
            self.before_get[event.letter] = tuple(self.operations())
        elif isinstance(event, Read):
            self.finished[event.letter], self.read[event.letter] = 2, event.value
            # A Put that has not finished may have taken effect. If not, it can come last.
            operations = {*self.operations(), *((letter, 0) for letter in self.finished)}
            if not self.can_be_ordered(operations, None):
                self.broken("linearizable", f"no order of the operations explains the reads {self.read}")

    def operations(self) -> list[Operation]:
        return [(letter, step) for letter, count in self.finished.items() for step in range(count)]

    def can_be_ordered(self, left: set[Operation], value: str | None) -> bool:
        """Whether some operation can come next while the register holds this value, and then all the rest."""
        for letter, is_get in left:
            if is_get and (value != self.read[letter] or not left.isdisjoint(self.before_get[letter])):
                continue
            if self.can_be_ordered(left - {(letter, is_get)}, value if is_get else letter):
                return True
        return not left


def actors(letters: str, server: type[Server]) -> dict[str, Actor[Any]]:
    cast: dict[str, Actor[Any]] = {name: server(number) for number, name in enumerate(SERVERS)}
    for number, letter in enumerate(letters):
        cast[f"client-{letter}"] = Client(letter, SERVERS[number % len(SERVERS)], SERVERS[(number + 1) % len(SERVERS)])
    return cast


def paxos(name: str, letters: str, server: type[Server] = Server) -> System:
    return System(name, partial(actors, letters, server), laws=partial(Linearizable, letters), events=[Wrote, Read])


system = paxos("Paxos", "AB")
three_clients = paxos("Paxos with three clients", "ABC")
forgetful = paxos("forgetful Paxos", "AB", ForgetfulServer)
