"""Two-phase commit. You are the coordinator.

Around you: the databases "north" and "south" answer each Prepare with their Vote, and
each Decision with an Ack. Repeats do them no harm. Up to two messages may be lost, and
a timer fires only once no message is on its way.

The laws: every database decides. Both commit if both voted yes, and else both abort.
"""

from frenzy_actors import Actor, Address, Message

DATABASES = ("north", "south")


class Prepare(Message): ...


class Vote(Message):
    yes: bool


class Decision(Message):
    commit: bool


class Ack(Message): ...


class Retry(Message): ...


class Coordinator(Actor[Message]):
    def __init__(self) -> None:
        self.votes: dict[str, bool] = {}

    def on_start(self) -> None:
        self.ask_for_votes()

    def ask_for_votes(self) -> None:
        for name in DATABASES:
            if name not in self.votes:
                self.send(Address(name), Prepare())
        self.send_later(1, self.address, Retry())

    def receive(self, message: Message) -> None:
        if len(self.votes) == len(DATABASES):
            return  # it is decided, so the job is done
        if isinstance(message, Retry):
            self.ask_for_votes()
        elif isinstance(message, Vote):
            self.votes[self.sender] = message.yes
            if len(self.votes) == len(DATABASES):
                decision = Decision(all(self.votes.values()))
                for name in DATABASES:
                    self.send(Address(name), decision)
