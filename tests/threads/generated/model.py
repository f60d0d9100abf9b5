"""Every outcome of a generated program, by brute force over a model. It shares no code with the product.

A thread is a list of atomic operations that are still to come, and `operate` says what the first one does. With no
delay, the clock moves to the nearest deadline once nothing else can happen. With any delay, a wait may end at any time.
"""

LOCKS = ("lock", "other lock", "rlock")
CAPACITY = {"small": 1, "subclass": 1}
START = {
    **dict.fromkeys(LOCKS, ()),  # who holds it, once for each level
    **{("order", name): () for name in (*LOCKS, "actor")},
    **dict.fromkeys(("queue", "small", "stack", "simple", "subclass", "socket", "future", "pool future", "mail"), ()),
    **{("asleep", name): () for name in ("event", "tokens", "bounded", "condition", "barrier")},
    **{"event": False, "stopped": False, "first ended": False, "tokens": 0, "bounded": 1, "tasks": 0},
    **dict.fromkeys(("attribute", "slot", "class attribute", "global", "cell"), 0),
    **{"table": (), "list": (0,), "other list": (0,)},
}
NOTHING = object()


def done(result=NOTHING, changes=(), then=()):
    """The result that the thread sees, the changes to the state, and the operations that it does next."""
    return result, dict(changes), tuple(then)


def without(sleepers, me):
    return tuple(each for each in sleepers if each != me)


def operate(s, me, expired, deed, name, wait, inner=()):
    """None if it is blocked. A thread is woken by being taken out of those that are asleep."""
    value, asleep = s.get(name), ("asleep", name)
    match deed:
        case "hold" if not value or (name == "rlock" and value[0] == me):
            changes = {name: (*value, me), ("order", name): (*s["order", name], me)}
            return done(NOTHING, changes, [*inner, ("release", name, None)])
        case "release":
            return done(None, {name: value[1:]})
        case "locked":
            return done(bool(value))
        case "sleep":
            return done(None) if expired else None
        case "set":
            return done(None, {name: True, asleep: ()})
        case "clear":
            return done(None, {name: False})
        case "is_set":
            return done(value)
        case "wait" if value:
            return done(True)
        case "wait" | "await":
            return done(NOTHING, {asleep: (*s[asleep], me)}, [("doze", name, wait)])
        case "doze" if me not in s[asleep]:
            return done(True)
        case "doze":  # it may still use up a `notify` before it has the lock back
            return done(NOTHING, (), [("give up", name, None)]) if expired else None
        case "give up":
            return done(False, {asleep: without(s[asleep], me)})
        case "notify" | "notify_all":
            return done(None, {asleep: s[asleep][1:] if deed == "notify" else ()})
        case "put" if len(value) < CAPACITY.get(name, 99):
            return done(None, {name: (*value, me), "tasks": s["tasks"] + (name == "queue")})
        case "get" if value:
            return done(value[-1], {name: value[:-1]}) if name == "stack" else done(value[0], {name: value[1:]})
        case "qsize":
            return done(len(value))
        case "peek":
            return done(value)
        case "task_done":
            return done(None, {"tasks": s["tasks"] - 1}) if s["tasks"] else done("refused")
        case "join_queue":
            return None if s["tasks"] else done(None)
        case "take" | "take again" | "last chance":
            others = without(s[asleep], me)
            if value:
                return done(True, {name: value - 1, asleep: others})
            if wait == 0 or deed == "last chance":
                return done(False, {asleep: others})
            return done(NOTHING, {asleep: (*others, me)}, [("await token", name, wait)])
        case "await token" if me not in s[asleep]:
            return done(NOTHING, (), [("take again", name, wait)])
        case "await token":
            return done(NOTHING, (), [("last chance", name, None)]) if expired else None
        case "give":
            return (
                done("refused") if name == "bounded" and value else done(None, {name: value + 1, asleep: s[asleep][1:]})
            )
        case "meet":
            return done(1, {asleep: ()}) if s[asleep] else done(NOTHING, {asleep: (me,)}, [("await party", name, None)])
        case "await party":
            return None if me in s[asleep] else done(0)
        case "resolve":
            return done("refused") if value else done(None, {name: (me,)})
        case "result" if value:
            return done(value[0])
        case "tell" | "stop" if s["stopped"]:
            return done("refused" if deed == "tell" else None)
        case "tell" | "stop":
            return done(NOTHING, (), [("post", me if deed == "tell" else "stop", None)])
        case "post":
            return done(None, {"mail": (*s["mail"], name)})
        case "actor_alive":
            return done(not s["stopped"])
        case "join":
            return done(None) if s["first ended"] or expired else None
        case "is_alive":
            return done(not s["first ended"])
        case "load" | "copy":
            return done(value)
        case "store" | "reset":
            return done(None, {name: me + 1 if deed == "store" else 0})
        case "add":
            return done(NOTHING, (), [("store sum", name, None, value + 1)])
        case "store sum":
            return done(None, {name: inner})
        case "spin" if s["attribute"]:
            return done(None)
        case "spin" if s["slot"]:  # a lap that finds neither set changes nothing
            return done(NOTHING, (), [("spin on", name, None)])
        case "spin on":
            return done(None) if s["slot"] else done(NOTHING, (), [("spin", name, None)])
        case "set item":
            return done(
                None, {name: tuple((dict(value) | {inner: me}).items()) if name == "table" else (me, *value[1:])}
            )
        case "get item":
            return done(dict(value).get(inner) if name == "table" else value[-1])
        case "delete":
            return done(dict(value).get(inner), {name: tuple(pair for pair in value if pair[0] != inner)})
        case "append":
            return done(None, {name: (*value, me)})
        case "length":
            return done(len(value))
        case "end":
            return done(NOTHING, {"first ended": True} if me == 0 else ())
    return done("refused") if expired else None


def seconds_left(rest, before=None):
    """How long a thread's next operation may still wait. A semaphore's timeout runs on after a wake in vain."""
    return before if before is not None else rest[0][2] if rest else None


def moves(state, threads, any_delay):
    if state["mail"] and not state["stopped"]:
        first, order = state["mail"][0], ("order", "actor")
        change = {"stopped": True} if first == "stop" else {order: (*state[order], first)}
        yield state | change | {"mail": state["mail"][1:]}, threads
    for me, (rest, seen, left) in enumerate(threads):
        expired = left is not None and (any_delay or left == 0)
        if rest and (step := operate(state, me, expired, *rest[0])) is not None:
            result, changes, then = step
            runs_on = then and then[0][0] in ("await token", "take again")
            after = (*then, *rest[1:])
            thread = (
                after,
                seen if result is NOTHING else (*seen, result),
                seconds_left(after, left if runs_on else None),
            )
            yield state | changes, (*threads[:me], thread, *threads[me + 1 :])


def after_prelude(prelude):
    state, rest = START, list(prelude)
    while rest:
        _, changes, then = operate(state, -1, True, *rest.pop(0))
        state, rest = state | changes, [*then, *rest]
    return state


def brute_force(program):
    rests = [(*script, ("end", None, None)) for script in program.scripts]
    stack = [(after_prelude(program.prelude), tuple((rest, (), seconds_left(rest)) for rest in rests))]
    outcomes, visited = set(), set()
    while stack:
        state, threads = stack.pop()
        if (key := (tuple(state.values()), threads)) in visited:
            continue
        visited.add(key)
        if onward := list(moves(state, threads, bool(program.max_delay))):
            stack += onward
            continue
        unfinished = any(rest for rest, _, _ in threads[: -1 if program.daemon else None])
        if unfinished and (waits := [left for _, _, left in threads if left]):
            stack.append((state, tuple((rest, seen, left and left - min(waits)) for rest, seen, left in threads)))
        elif unfinished:
            outcomes.add("deadlock")
        else:
            orders = tuple(state["order", name] for name in (*LOCKS, "actor"))
            outcomes.add((tuple(seen for _, seen, _ in threads), orders))
    return outcomes
