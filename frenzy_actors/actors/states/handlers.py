"""Runs a handler once for each distinct input, on a thawed copy of its actor, and remembers what it did."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import islice
from random import Random
from typing import NamedTuple

from ...core.record import RUNTIME
from ..actor import AnyActor, Context, handle, has_on_start
from ..messages import Crashed, Delivery, Start
from ..program import Program
from ..searchable import Case
from ..values import Validator
from .freezing import Constant, Freezer, Frozen, Owner
from .mail import Mail
from .objects import Refusal, content_of, fill
from .tables import Detail, Memo, NeedsDetail, Numbering


class ActorState(NamedTuple):
    name: str
    fields: Frozen
    alive: bool = True
    #: Its generator's state, once it has drawn.
    random: bytes | None = None
    #: Who is told if it crashes.
    parent: str | None = None
    #: The last state of the actor that began the run under this name, if that is another one.
    first: int = 0


#: The number for a name that no actor has.
NOBODY = 0
_MOST_REPEATED = 2000


@dataclass(slots=True)
class Effect:
    """What a handler did."""

    actor: int
    stops: bool
    children: tuple[int, ...]
    letters: tuple[int, ...]
    events: tuple[Constant, ...]


class Handlers:
    def __init__(self, case: Case, freezer: Freezer, mail: Mail, detail: Detail) -> None:
        self.states = Numbering(ActorState("", None, alive=False))
        #: For an actor's state, a letter, the time and whether it is made to crash: the effect. None if the run fails.
        self.effects = Memo(self._run)
        #: Only a program's own summary can look at an actor that has stopped.
        self.keeps_dead = type(case.program).summary is not Program.summary
        self._case = case
        self._freezer = freezer
        self._mail = mail
        self._detail = detail
        self._misused = False
        self._validator = Validator(self._note_misuse) if case.program.validated else None

    def numbered(self, actors: Mapping[str, AnyActor], frozen: list[Frozen], parent: str | None = None) -> list[int]:
        """The states of new actors."""
        return [
            self.states.number(ActorState(name, fields, parent=parent if actor.expendable else None))
            for (name, actor), fields in zip(actors.items(), frozen, strict=True)
        ]

    def succeeding(self, child: int, former: int) -> int:
        """A child's state, as it takes over the name of an actor that has stopped."""
        first = self.states.values[former].first or former
        return self.states.number(self.states.values[child]._replace(first=first)) if first else child

    def thaw(self, number: int) -> AnyActor:
        state = self.states.values[number]
        case = self._case
        actor: AnyActor = self._freezer.thaw(state.fields)
        context = Context(state.name, case.seed, state.parent, 0, False, self._validator)
        context.actor, actor._context, actor.sender = actor, context, RUNTIME
        if state.random is not None:
            context.random = Random.__new__(Random)
            fill(context.random, Random, [state.random])
        return actor

    def check_repeatable(self) -> None:
        """Run the earliest inputs again, for state that no watch can see, such as a file's."""
        shared = self._freezer.shared.objects
        for key, effect in list(islice(self.effects.items(), _MOST_REPEATED)):
            known = len(shared)
            if self._run(key) != effect and len(shared) == known:  # each new shared object makes a new state
                letter = self._mail.letters.values[key[1]]
                raise Refusal(
                    f"{letter.to} handled a {type(letter.body.value).__name__} in two ways from one state. "
                    "A handler may depend only on its own state, the message, sender, now and random"
                )

    def _note_misuse(self, reason: str) -> None:
        self._misused = True

    def _run(self, key: tuple[int, int, float, bool]) -> Effect | None:
        number = key[0]
        letter = self._mail.letters.values[key[1]]
        now = key[2]
        crashed = key[3]
        before = self.states.values[number]
        actor = self.thaw(number)
        context = actor._context
        name = letter.to
        error = None if crashed else handle(context, Delivery(letter.sender, name, letter.body.value, t=now))
        self._freezer.shared.check(f"a handler of {name}")
        if context.reads_clock and self._detail.clock is None:
            raise NeedsDetail(replace(self._detail, clock=name))
        if self._misused or (error is not None and (not actor.expendable or error is context.mistake)):
            self._misused = False
            return None
        letters = []
        if crashed or error is not None:
            context.discard()
            context.stopping = True
            if before.parent is not None:
                notice = Delivery(RUNTIME, before.parent, Crashed(name))
                letters.append(self._mail.letter(notice, now, letter.nominal, behind=name))
        children = dict(context.children or ())
        if not self._may_be_born(context.children or []):
            return None
        sent = [Delivery(name, child, Start()) for child in children if has_on_start(children[child])]
        sent += sorted(context.outbox or (), key=lambda each: -1.0 if each.due is None else round(each.due - now, 9))
        for each in sent:
            each.cause = 0
            letters.append(self._mail.letter(each, now, letter.nominal))
        events = tuple(self._freezer.value(name, event) for event in context.events or ())
        gone = context.stopping and not self.keeps_dead
        owners = [Owner(*each) for each in children.items()]
        if not gone:
            owners.append(Owner(name, actor))
        frozen = self._freezer.freeze(owners)
        after = NOBODY
        if not gone:
            random = None if context.random is None or context.stopping else content_of(context.random, Random)[0]
            after = self.states.number(before._replace(fields=frozen.pop(), alive=not context.stopping, random=random))
        return Effect(after, context.stopping, tuple(self.numbered(children, frozen, name)), tuple(letters), events)

    def _may_be_born(self, children: list[tuple[str, AnyActor]]) -> bool:
        names = {name for name, _ in children}
        objects = {id(child) for _, child in children}
        return len(names) == len(objects) == len(children) and not names & self._case.program.outside
