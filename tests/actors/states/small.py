"""Short ways to write a system, and to search it by states."""

from frenzy_actors import Actor, Address, Event, Laws, Message, System, explore


class Note(Message):
    value: object = None


class Said(Event):
    value: object = None


class Sender(Actor):
    """Sends these values as it starts."""

    def __init__(self, to, *values, after=None):
        self.to, self.values, self.after = to, values, after

    def on_start(self):
        for value in self.values:
            if self.after is None:
                self.send(Address(self.to), Note(value))
            else:
                self.send_later(self.after, Address(self.to), Note(value))

    def receive(self, message):
        pass


class NothingSaid(Laws):
    def see(self, event):
        self.broken("nothing is said", str(event))


def system(actors, laws=NothingSaid, **options):
    return System("small", actors, laws=laws, events=[Said], **options)


def by_states(target, **options):
    return explore(target, strategy="states", **options)


def raced(receiver, *values, **options):
    """A receiver, named `it`, that gets each value from a sender of its own."""

    def actors():
        return {"it": receiver(), **{f"from-{n}": Sender("it", value) for n, value in enumerate(values)}}

    return system(actors, **options)
