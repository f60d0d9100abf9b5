"""The operations that a thread can do to something shared, and the words for each."""

from enum import StrEnum
from typing import Self


class Verb(StrEnum):
    """Each has a noun, as in "main's ...", and if it can block, a phrase that fits "waits for ...".

    `{}` stands for the operation's subject.
    """

    noun: str
    wait: str

    def __new__(cls, value: str, noun: str = "", wait: str = "") -> Self:
        verb = str.__new__(cls, value)
        verb._value_ = value
        verb.noun = noun or f"wait for {wait}"
        verb.wait = wait
        return verb

    # Threads
    BEGIN = "begin", "start"
    END = "end", "end"
    JOIN = "join", "join of {}", "{} to end"
    THREAD_ALIVE = "thread-alive", "check that {} is alive"
    THREADS = "threads", "look at the list of threads"
    SLEEP = "sleep", "waking", "time to pass"
    IMPORT = "import", "import of {}", "another thread to import {}"
    # Locks, conditions and events
    LOCK = "lock", "taking of {}", "{}"
    RELEASE = "release", "release of {}"
    LOCKED = "locked", "look at {}"
    CONDITION = "condition", "", "a condition or a semaphore"
    EVENT = "event", "", "an event to be set"
    SET = "set", "setting of an event"
    CLEAR = "clear", "clearing of an event"
    IS_SET = "is-set", "look at an event"
    # Queues
    PUT = "put", "put to a queue", "room in a queue"
    GET = "get", "get from a queue", "an item from a queue"
    SIZE = "size", "look at a queue"
    DONE = "done", "task_done"
    TASKS = "tasks", "", "a queue's tasks to be done"
    # The operating system
    RECEIVE = "receive", "read from {}", "data from {}"
    TRANSMIT = "transmit", "write to {}", "room in {}"
    SELECT = "select", "poll of {}", "one of {} to be ready"
    CLOSE = "close", "closing of {}"
    SYNCHRONIZE = "synchronize", "use of {}", "{}"
    # asyncio
    IDLE = "idle", "", "its loop to have work"
    TURN = "turn", "turn of the loop"
    TIMER = "timer", "setting of a timer"
    CLOCK = "clock", "reading of the clock"
    RESUME = "resume", "going on"
    CALLBACK = "callback", "callback {}"
    SCHEDULE = "schedule", "scheduling of {}"
    HAND_OVER = "hand-over", "call_soon_threadsafe()"
    CANCEL = "cancel", "chance to be cancelled"
    END_IO = "end-io", "look at its I/O"
    # Shared state
    SPIN = "spin", "next lap of {}", "{} to change"
    READ = "read", "read of {}"
    WRITE = "write", "write to {}"
    # pykka
    SEND = "send", "{0.text} to {0.to}", "room in the mailbox of {0.to}"
    MAIL = "mail", "next message", "mail"
    DRAIN = "drain", "last look at its mailbox"
    ANSWER = "answer", "answer to {0.text} from {0.sender}"
    REPLY = "reply", "receipt of {0.to}'s answer to {0.text}", "{0.to} to answer {0.text}"
    RESOLVE = "resolve", "setting of a future"
    FUTURE = "future", "", "a future to be set"
    ALIVE = "alive", "check that {} is alive"
    MAY_SEND = "may-send", "check that {} is alive"
    STOP = "stop", "stopping"
    REGISTER = "register", "registering of an actor"
    UNREGISTER = "unregister", "leaving of the registry"
    LOOK_UP = "look-up", "look at the registry"
