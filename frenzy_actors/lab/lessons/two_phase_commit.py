from collections.abc import Iterator
from functools import partial

from frenzy_actors import Message
from frenzy_actors.lab import Cast, Exercise, Objected, Puzzle, Witness

from .starters.two_phase_commit import Ack, Coordinator, Decision, Prepare, Vote

LAW = "every database decides"
AGREED = "both commit if both voted yes, and else both abort"


class Database(Witness):
    def __init__(self, yes: bool, all_yes: bool) -> None:
        self.__yes, self.__all_yes = yes, all_yes
        self.state = "idle"

    def receive(self, message: Message) -> None:
        if isinstance(message, Prepare):
            if self.state == "idle":
                self.state = "locked"
            self.reply(Vote(self.__yes))
        elif isinstance(message, Decision):
            self.judge(bool(message.commit))
            self.state = "committed" if message.commit else "aborted"
            self.reply(Ack())

    def judge(self, commit: bool) -> None:
        if commit != self.__all_yes:
            self.law_broken(AGREED, f"{self.name} was told to {'commit' if commit else 'abort'}")
        elif commit and self.state == "idle":
            self.law_broken(AGREED, f"{self.name} was told to commit before it had voted")

    def left_undone(self, cast: Cast) -> Iterator[Objected]:
        if self.state in ("idle", "locked"):
            yield Objected(LAW, f"{self.name} is {self.state} for good")


def transaction(north: bool, south: bool) -> Cast:
    both = north and south
    return {"north": Database(north, both), "coordinator": Coordinator(), "south": Database(south, both)}


exercise = Exercise(
    kind="actors",
    scenarios={
        "both vote yes": partial(transaction, True, True),
        "south votes no": partial(transaction, True, False),
        "north votes no": partial(transaction, False, True),
        "both vote no": partial(transaction, False, False),
    },
    lose=2,
)

puzzle = Puzzle(
    title="Lost in the post",
    topic="Two-phase commit",
    story="Two databases vote, and stay locked until they hear the decision. This time you may lose one "
    "message: click the cross on its envelope. Choose well.",
    law="Every database decides.",
    why="The coordinator repeated its question until it was answered, but sent its decision only once. A database "
    "that has voted yes cannot decide alone, so it stays locked.",
    fix="Repeat the decision too, until each database has acknowledged it.",
)
