"""The actor base class.

A handler never acts on the world. `send`, `spawn`, `announce` and `stop` only write down what it
wants, and the scheduler commits all of it when the handler returns. So a handler that raises has
done nothing, and the same class runs on a thread, in virtual time and in a replay.
"""

import threading
from abc import abstractmethod
from collections.abc import Mapping
from random import Random
from typing import Any, ClassVar, Generic, TypeVar

from .messages import Address, Delivery, Event, Message, Start
from .pykka_hooks import HookedActor

Handled = TypeVar("Handled", bound=Message)
Sent = TypeVar("Sent", bound=Message)


class Context:
    """What an actor knows of its run, and what its current handler has asked for."""

    __slots__ = ("children", "events", "name", "outbox", "outside", "parent", "random", "seed", "stopping")

    def __init__(self, name: str, seed: int, parent: str | None, outside: bool) -> None:
        self.name = name
        self.outside = outside
        self.seed = seed
        self.parent = parent
        self.random: Random | None = None
        self.discard()

    def discard(self) -> None:
        self.outbox: list[Delivery] = []
        self.events: list[Event] = []
        self.children: list[tuple[str, AnyActor]] = []
        self.stopping = False


class Actor(HookedActor, Generic[Handled]):
    """A `pykka.ThreadingActor` that handles one typed message at a time in `receive`.

    For a run to replay, a handler may depend only on its own state, the message, `sender`, `now`
    and `random`: no wall clock, no shared objects, no iteration over a set.
    """

    __slots__ = ("_context", "now", "sender")

    #: Whether the run goes on if this actor raises. Its parent is then sent `Crashed`.
    expendable: ClassVar[bool] = False

    #: The run's time, in seconds, at which the current message was delivered.
    now: float
    #: The name of the actor that sent the current message.
    sender: str

    _context: Context

    @abstractmethod
    def receive(self, message: Handled) -> None:
        """Handle one message."""

    def on_start(self) -> None:
        """Override this to act before any message arrives. It counts as a delivery."""

    @property
    def name(self) -> str:
        return self._context.name

    @property
    def address(self) -> Address[Handled]:
        return Address(self._context.name)

    @property
    def random(self) -> Random:
        """This actor's own generator, seeded from the run's seed and the actor's name."""
        context = self._context
        if context.random is None:  # 2.5 kB each, and most actors never draw
            context.random = Random(f"{context.seed}/{context.name}")
        return context.random

    def send(self, to: Address[Sent], message: Sent) -> None:
        """Messages from one actor to one other arrive in the order sent. No other order holds."""
        try:
            context = self._context
            context.outbox.append(Delivery(context.name, to.name, message))
        except AttributeError:
            raise self._misuse(to) from None

    def reply(self, message: Message) -> None:
        """Send to whoever sent the current message."""
        self.send(Address(self.sender), message)

    def send_later(self, seconds: float, to: Address[Sent], message: Sent) -> None:
        """Send once `seconds` have passed on the run's clock."""
        try:
            context = self._context
            due = self.now + seconds if seconds > 0 else self.now
            context.outbox.append(Delivery(context.name, to.name, message, due))
        except AttributeError:
            raise self._misuse(to) from None

    def spawn(self, name: str, actor: "Actor[Sent]") -> Address[Sent]:
        """Start another actor, under a name that no living actor has."""
        context = self._context
        context.children.append((name, actor))
        if has_on_start(actor):
            context.outbox.insert(0, Delivery(context.name, name, Start()))
        return Address(name)

    def announce(self, event: Event) -> None:
        """Put a fact on record, for the laws to judge."""
        self._context.events.append(event)

    def stop(self) -> None:
        """End this actor when the handler returns. Any later mail is dropped."""
        self._context.stopping = True

    def _misuse(self, to: object) -> TypeError:
        if isinstance(to, Address):
            return TypeError("An actor can send only from a handler: move this from __init__ to on_start")
        return TypeError(f"Send to an Address, such as Address('board'), not to {to!r}")


AnyActor = Actor[Any]

#: The actors that a run begins with, by name.
Cast = Mapping[str, AnyActor]


def has_on_start(actor: AnyActor) -> bool:
    return type(actor).on_start is not Actor.on_start


def handle(actor: AnyActor, delivery: Delivery) -> BaseException | None:
    """Run the actor's handler for a delivery, and return what it raised, if anything."""
    actor.now = delivery.t
    actor.sender = delivery.sender
    try:
        if type(delivery.body) is Start:
            actor.on_start()
        else:
            actor.receive(delivery.body)
    except BaseException as error:  # SystemExit too: in plain pykka it would stop every actor
        if isinstance(error, KeyboardInterrupt) and threading.current_thread() is threading.main_thread():
            raise
        return error
    return None
