"""The actor base class.

A handler never acts on the world. `send`, `spawn`, `announce` and `stop` only write down what it
wants, and the scheduler commits all of it when the handler returns. So a handler that raises has
done nothing, and the same class runs on a thread, in virtual time and in a replay.
"""

import inspect
import math
import reprlib
import threading
from abc import abstractmethod
from collections.abc import Callable, Mapping
from random import Random
from typing import Any, ClassVar, Generic, TypeVar

from pykka import ActorRef

from ..core.engine import ForAnotherEngine
from ..core.process.watchdog import StandIn
from .messages import Address, Delivery, Event, Message, Start
from .pykka_hooks import HookedActor
from .values import Unrecordable, Validator, check_name, check_returned

Handled = TypeVar("Handled", bound=Message)
Sent = TypeVar("Sent", bound=Message)


class Context:
    """What an actor knows of its run, and what its current handler has asked for.

    Schedulers work on contexts, which are all of one class. Python is slower where the class keeps changing.
    """

    __slots__ = (
        *("actor", "backlog", "born", "children", "delivery", "events", "in_hand", "mistake", "name", "now", "outbox"),
        *("outside", "parent", "peak_mail", "random", "reads_clock", "ref", "seed", "stopping", "timers", "validator"),
    )

    #: Deleted when the actor stops, to break the reference cycle with its context.
    actor: "AnyActor"
    #: On threads, what its mail is told to.
    ref: ActorRef[Any]

    def __init__(
        self, name: str, seed: int, parent: str | None, born: int, outside: bool, validator: Validator | None
    ) -> None:
        self.name = name
        self.seed = seed
        self.parent = parent
        #: How many sends the run had seen before this actor. Those were not for it, whatever name they bear.
        self.born = born
        self.outside = outside
        self.validator = validator
        self.random: Random | None = None
        self.now = 0.0
        #: The delivery that is being handled.
        self.delivery: Delivery | None = None
        self.reads_clock = False
        #: On threads, the delivery that it has taken from its inbox, until that is committed.
        self.in_hand: Delivery | None = None
        #: On threads, how much mail it has, with the one in hand, and the most that it has had.
        self.backlog, self.peak_mail = 0, 1
        #: The actor's pending timers to itself, by serial.
        self.timers: dict[int, Delivery] = {}
        self.mistake: Unrecordable | None = None
        self.discard()

    def discard(self) -> None:
        # None until a handler asks: in a swarm, three idle lists for each actor crowd the processor's cache.
        self.outbox: list[Delivery] | None = None
        self.events: list[Event] | None = None
        self.children: list[tuple[str, AnyActor]] | None = None
        self.stopping = False

    def check(self, validate: Callable[..., None], *arguments: object) -> None:
        if self.validator is not None and self.delivery is None:
            raise self.validator.refuse(
                f"{self.name} acted outside a handler, as from another thread, where no trace sees it"
            )
        try:
            validate(*arguments)
        except Unrecordable as mistake:
            self.mistake = mistake
            raise


class Actor(HookedActor, ForAnotherEngine, Generic[Handled]):
    """A `pykka.ThreadingActor` that handles one typed message at a time in `receive`.

    For a run to replay, a handler may depend only on its own state, the message, `sender`, `now`
    and `random`: no wall clock, no shared objects, no iteration over a set.
    """

    __slots__ = ("_context", "sender")

    #: Whether the run goes on if this actor raises. Its parent is then sent `Crashed`.
    expendable: ClassVar[bool] = False

    #: The name of the actor that sent the current message.
    sender: str

    _context: Context

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        _check_handler(cls, "receive", "self", "message")
        _check_handler(cls, "on_start", "self")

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
    def now(self) -> float:
        """The run's time, in seconds, at which the current message was delivered."""
        context = self._context
        context.reads_clock = True  # an exhaustive search must then try each order of timers too
        return context.now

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
            delivery = Delivery(context.name, to.name, message)
        except AttributeError:
            raise _misuse(to) from None
        if context.validator is not None:
            context.check(context.validator.message, delivery)
        if context.outbox is None:
            context.outbox = [delivery]
        else:
            context.outbox.append(delivery)

    def reply(self, message: Message) -> None:
        """Send to whoever sent the current message."""
        self.send(Address(self.sender), message)

    def send_later(self, seconds: float, to: Address[Sent], message: Sent) -> None:
        """Send once `seconds` have passed on the run's clock."""
        try:
            context = self._context
            name = to.name
            now = context.now
        except AttributeError:
            raise _misuse(to) from None
        if context.validator is None:
            delivery = Delivery(context.name, name, message, now + seconds if seconds > 0.0 else now)
        else:
            context.check(_check_delay, seconds, context.name, message)
            delivery = Delivery(context.name, name, message, now + max(0.0, float(seconds)))
            context.check(context.validator.message, delivery)
        if context.outbox is None:
            context.outbox = [delivery]
        else:
            context.outbox.append(delivery)

    def spawn(self, name: str, actor: "Actor[Sent]") -> Address[Sent]:
        """Start another actor, under a name that no living actor has."""
        context = self._context
        if context.validator is not None:
            context.check(_check_child, context, name, actor)
        if context.children is None:
            context.children = [(name, actor)]
        else:
            context.children.append((name, actor))
        return Address(name)

    def announce(self, event: Event) -> None:
        """Put a fact on record, for the laws to judge."""
        context = self._context
        if context.validator is not None:
            context.check(context.validator.event, event, context.delivery)
        if context.events is None:
            context.events = [event]
        else:
            context.events.append(event)

    def stop(self) -> None:
        """End this actor when the handler returns. Its mail and its timers to itself are dropped."""
        context = self._context
        context.check(lambda: None)
        context.stopping = True


AnyActor = Actor[Any]

#: The actors that a run begins with, by name.
Cast = Mapping[str, AnyActor]


def has_on_start(actor: AnyActor) -> bool:
    return getattr(actor.on_start, "__func__", None) is not Actor.on_start


def is_new(actor: object) -> bool:
    return isinstance(actor, Actor) and not hasattr(actor, "_context")


def handle(context: Context, delivery: Delivery) -> BaseException | None:
    """Run an actor's handler for a delivery, and return what it raised, if anything."""
    actor = context.actor
    context.now = delivery.t
    context.delivery = delivery
    actor.sender = delivery.sender
    body = delivery.body
    try:
        returned: object = actor.on_start() if type(body) is Start else actor.receive(body)  # type: ignore[func-returns-value]
        if returned is not None:
            context.check(check_returned, returned, f"{context.name}'s handler")
    except BaseException as error:  # SystemExit too: in plain pykka it would stop every actor
        if is_ctrl_c(error):
            raise
        return context.mistake or error
    finally:
        context.delivery = None
    return context.mistake


def is_ctrl_c(error: BaseException) -> bool:
    thread = threading.current_thread()
    return isinstance(error, KeyboardInterrupt) and (thread is threading.main_thread() or isinstance(thread, StandIn))


def _check_handler(cls: type, name: str, *arguments: str) -> None:
    handler = getattr(cls, name)
    if inspect.iscoroutinefunction(handler) or inspect.isasyncgenfunction(handler):
        raise TypeError(f"{cls.__name__}.{name} is async, so its body would never run: write it with plain def")
    if inspect.isgeneratorfunction(handler):
        raise TypeError(f"{cls.__name__}.{name} has a yield, so its body would never run")
    if inspect.isfunction(inspect.getattr_static(cls, name)):
        try:
            inspect.signature(handler, follow_wrapped=False).bind(*arguments)
        except TypeError:
            raise TypeError(f"{cls.__name__}.{name} could never be called: it takes ({', '.join(arguments)})") from None


def _check_delay(seconds: Any, sender: str, message: object) -> None:
    try:
        if math.isfinite(seconds):
            return
    except (TypeError, OverflowError):
        pass
    raise Unrecordable(
        f"{sender} sent a {type(message).__name__} with a delay of {reprlib.repr(seconds)}, "
        "which is not a finite number of seconds"
    )


def _check_child(context: Context, name: object, actor: object) -> None:
    check_name(name, f"{context.name} spawned an actor whose name")
    if not is_new(actor):
        raise Unrecordable(f"{context.name} spawned {name!r}, which is not a new Actor object")


def _misuse(to: object) -> TypeError:
    if isinstance(to, Address):
        return TypeError("An actor can send only from a handler: move this from __init__ to on_start")
    return TypeError(f"Send to an Address, such as Address('board'), not to {to!r}")
