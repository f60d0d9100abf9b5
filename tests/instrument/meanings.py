"""Code whose meaning a careless rewriting would change. Each function returns what it saw."""

import asyncio
import collections
import inspect
import sys
import traceback
import warnings
import weakref

SAMPLES = {}
counter = 0


def sample(function):
    SAMPLES[function.__name__] = function
    return function


class Thing:
    def __init__(self, said=None):
        self.said, self.value = said, 0

    def __del__(self):
        if self.said is not None:
            self.said.append("freed")


@sample
def order_of_evaluation():
    said = []

    def say(word, value):
        said.append(word)
        return value

    box, thing = {"k": [1]}, Thing()
    say("box", box)[say("key", "k")] += say("value", [2])
    say("thing", thing).value, say("box", box)[say("key", "j")] = say("pair", (3, 4))
    say("method", box).setdefault(say("key", "i"), say("default", 5))
    del say("box", box)[say("key", "j")]
    return said, box, thing.value, say("left", 1) in say("right", [1]), say("a", 1) < say("b", 0) < say("c", 2)


@sample
def each_hook_runs_once():
    said = []

    class Loud:
        def __getattr__(self, name):
            said.append(name)
            return self

        def __bool__(self):
            said.append("bool")
            return False

        @property
        def inner(self):
            said.append("inner")
            return Thing()

        @property
        def __class__(self):
            said.append("class")
            return list

    loud = Loud()
    for _ in range(20):
        loud.inner.value += 1
        if loud.missing or (loud and loud):
            said.append("never")
    return said


@sample
def locals_are_the_same():
    first, thing = [1], Thing()
    for item in first:
        thing.value += item

    def change():
        nonlocal late
        late += 1

    late = 1
    change()
    return sorted(locals()), sorted(vars()), sorted(sys._getframe().f_locals), eval("late")


@sample
def objects_die_on_time():
    said = []
    thing = Thing(said)
    thing.value += 1
    del thing
    said.append("deleted")
    box = [Thing(said)]
    box[0].value = 1
    box = None
    said.append("dropped")
    reference = weakref.ref(Thing())
    return said, reference()


@sample
def private_names():
    class _Vault:
        __code = 1

        def turn(self):
            global __turns
            __turns = 1
            __turns += 1
            self.__code += 1
            return vars(self), globals().pop("_Vault__turns")

    return _Vault().turn()


@sample
def class_bodies_and_annotations():
    size = 2

    class Table:
        rows: "list[int]" = list(range(size))  # noqa: RUF012
        double = [row * size for row in rows]  # noqa: RUF012
        Thing: Thing = None

        def cell(self, row: collections.deque = rows[1]) -> Thing:
            """Its text."""
            return __class__.__name__, super().__repr__()[:1], row

    size = 3
    return Table.double, Table.__annotations__, str(inspect.signature(Table.cell)), Table.cell.__doc__, Table().cell()


@sample
def comprehensions():
    pairs = {1: 2, 3: 4}
    late = [lambda: key + value for key, value in pairs.items() if key]  # noqa: B023
    lazy = ((last := each) for each in pairs)
    return [each() for each in late], list(lazy), last, {a: [b for b in pairs if b > a] for a in pairs}


@sample
def generators_and_coroutines():
    thing = Thing()

    def inner():
        thing.value += yield from [1, 2] if thing.value else received()

    def received():
        return (yield 0)

    async def numbers():
        for each in [1, 2]:
            yield await asyncio.sleep(0, each)

    async def main():
        return [each async for each in numbers()]

    running = inner()
    first = next(running)
    try:
        running.send(5)
    except StopIteration:
        try:
            main().send(None)
        except StopIteration as done:
            return done.value
    return first, thing.value


@sample
def patterns():
    global counter
    match {"a": [1, 2], "b": Thing()}:
        case {"a": [counter, *rest], "b": Thing(value=0) as thing} if rest:
            return counter, rest, thing.value


@sample
def errors():
    def unbound():
        def bind():
            nonlocal late
            late += 1

        try:
            bind()
        finally:
            late += 1  # noqa: F821

    def undefined():
        global missing
        missing += 1

    def changed():
        box = {1: 1}
        for key in box:
            box[key + 1] = 0

    def wrong_operator():
        thing = Thing()
        thing.value = []
        thing.value /= 2

    told = []
    box = {}
    for fail in (unbound, undefined, changed, wrong_operator, lambda: box["a"], lambda: box.pop(1), lambda: Thing().no):
        try:
            fail()
        except Exception as error:
            frames = [(each.name, each.lineno) for each in traceback.extract_tb(error.__traceback__)]
            told.append((repr(error), repr(error.__context__), frames))
    return told


@sample
def callers_frames():
    def warn():
        warnings.warn("old", stacklevel=2)

    thing = Thing()
    thing.warn = warn
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        thing.warn()
    return caught[0].lineno, collections.namedtuple("Pair", "a b").__module__


@sample
def lines_that_run():
    def traced():
        global counter
        counter = 0
        box = {"a": [0]}
        while counter < 3:
            counter += 1
            if not box["a"]:
                return None
            box["a"].append(
                counter,
            )
        return box

    lines = []

    def trace(frame, event, argument):
        if frame.f_code.co_name == "traced":
            if not lines or lines[-1] != frame.f_lineno:
                lines.append(frame.f_lineno)
            return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        traced()
    finally:
        sys.settrace(before)
    return lines
