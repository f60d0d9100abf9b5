"""Small random systems, as real actors and as a brute-force enumerator that shares no code with the search."""

from functools import cache
from random import Random

from frenzy_actors import Actor, Address, Event, Laws, Message, System

FIRST, NAMES = "abc", "abcd"


@cache
def behaviour(seed, name, history, timers):
    """What an actor does on the last message of its history. A message has fuel, so that every run ends."""
    random, (_, _, fuel, _) = Random(repr((seed, name, history))), history[-1]
    deeds = []
    for _ in range(random.choice((0, 1, 1, 2)) if fuel else 0):
        to, word = random.choice(NAMES + FIRST), random.randrange(2)
        delay = random.choice(timers) if timers and random.random() < 0.35 else None
        deeds.append(("send", to, word, random.randrange(fuel), delay))
    for deed, chance in (("announce", 0.3), ("stop", 0.12)):
        deeds += [(deed,)] * (random.random() < chance)
    # Only c spawns d, and only once, so that no run fails for a name that is taken.
    return (*deeds, ("spawn",)) if name == "c" and len(history) == 1 + seed % 2 else tuple(deeds)


def reads_clock(seed, name):
    return seed % 3 == 0 and name == "b"


class Word(Message):
    word: int
    fuel: int


class Said(Event):
    who: str
    count: int


class Saw(Event):
    who: str
    history: tuple


def real(seed, outcomes, timers=(1, 2, 3), clock=True, shares=True):
    """A system whose every finished run adds its events, and what each actor saw, to `outcomes`.

    The actors note what they saw in a dict that they share, or else they announce it.
    """
    histories = {}

    class Random(Actor):
        history = ()

        def on_start(self):
            self.act("", 0, 2)

        def receive(self, message):
            self.act(self.sender, message.word, message.fuel)

        def act(self, sender, word, fuel):
            now = self.now if clock and reads_clock(seed, self.name) else 0
            history = self.history = (*self.history, (sender, word, fuel, float(now)))
            if shares:
                histories[self.name] = history
            else:
                self.announce(Saw(self.name, history))
            for deed in behaviour(seed, self.name, history, timers):
                match deed:
                    case ("send", to, word, fuel, None):
                        self.send(Address(to), Word(word, fuel))
                    case ("send", to, word, fuel, delay):
                        self.send_later(delay, Address(to), Word(word, fuel))
                    case ("announce",):
                        self.announce(Said(self.name, len(history)))
                    case ("stop",):
                        self.stop()
                    case ("spawn",):
                        self.spawn("d", Random())

    class Noting(Laws):
        said = saw = ()

        def see(self, event):
            if isinstance(event, Saw):
                self.saw = tuple(sorted({**dict(self.saw), event.who: event.history}.items()))
            else:
                self.said += ((event.who, event.count),)

        def finish(self, summary):
            outcomes.append((self.said, self.saw or tuple(sorted(histories.items()))))

    def actors():
        histories.clear()
        return {name: Random() for name in FIRST}

    return System(f"random-{seed}", actors, laws=Noting, events=[Said, Saw])


class TooMany(Exception):
    pass


def brute_force(seed, order, max_delay, lose, duplicate, most_states=4000):
    """Every outcome that the manual's rules allow."""
    outcomes, seen = set(), set()
    # Mail is (sender, to, word, fuel), and a timer has its delay and its time too. Both are in the order sent.
    states = [(frozenset(FIRST), frozenset(FIRST), (), (), (), (), 0.0, lose, duplicate)]
    while states:
        state = states.pop()
        if state in seen:
            continue
        seen.add(state)
        if len(seen) > most_states:
            raise TooMany
        following = list(_following(seed, order, max_delay, *state))
        states += following
        if not following:
            outcomes.add((state[4], state[5]))
    return outcomes


def _following(seed, order, max_delay, alive, unstarted, mail, timers, said, histories, now, lose, duplicate):
    def handled(letter, mail, timers, now, duplicate=duplicate, unstarted=unstarted):
        sender, name, word, fuel = letter[:4]
        known = dict(histories)
        history = known[name] = (*known.get(name, ()), (sender, word, fuel, now if reads_clock(seed, name) else 0.0))
        deeds = behaviour(seed, name, history, (1, 2, 3))
        born = {"d"} if ("spawn",) in deeds else set()
        living, sends = alive | born, [deed[1:] for deed in deeds if deed[0] == "send"]
        mail += tuple((name, to, word, fuel) for to, word, fuel, delay in sends if delay is None and to in living)
        later = sorted((send for send in sends if send[3] is not None), key=lambda send: send[3])
        timers += tuple((name, *send, now + send[3]) for send in later)
        if ("stop",) in deeds:
            living -= {name}
            mail = tuple(each for each in mail if each[1] != name)
            timers = tuple(each for each in timers if each[:2] != (name, name))
        more = ((name, len(history)),) * (("announce",) in deeds)
        seen = tuple(sorted(known.items()))
        return living, unstarted | born, mail, timers, said + more, seen, now, lose, duplicate

    def fates(letter, without, now):
        if letter[1] not in alive:
            yield alive, unstarted, *without, said, histories, now, lose, duplicate
            return
        yield handled(letter, *without, now)
        if lose and letter[0] != letter[1]:
            yield alive, unstarted, *without, said, histories, now, lose - 1, duplicate
        if duplicate and letter[0] != letter[1]:
            yield handled(letter, mail, timers, now, duplicate - 1)

    for name in unstarted:
        yield handled(("", name, 0, 2), mail, timers, now, unstarted=unstarted - {name})
    for index, letter in enumerate(mail):
        ahead = [each for each in mail[:index] if each[1] == letter[1] and (order == "causal" or each[0] == letter[0])]
        if not ahead and letter[1] not in unstarted:
            yield from fates(letter, (mail[:index] + mail[index + 1 :], timers), now)
    for index, timer in enumerate(timers):
        ahead = [each for each in timers[:index] if each[:2] == timer[:2] and each[4] <= timer[4]]
        soonest = now if mail or unstarted else min(each[5] for each in timers)
        if not ahead and timer[1] not in unstarted and timer[5] <= max(now, soonest + max_delay):
            yield from fates(timer, (mail, timers[:index] + timers[index + 1 :]), max(now, timer[5]))
