"""The system that recorded version-1/added/faults.jsonl. It must stay as it is."""

import math

from frenzy_actors import Actor, Address, Event, Laws, Message, System


class Reading(Message):
    value: float


class Logged(Event):
    value: float


class Sensor(Actor):
    def on_start(self):
        for value in (1.0, math.inf):
            self.send(Address("log"), Reading(value))

    def receive(self, message): ...


class Log(Actor):
    def receive(self, message):
        self.announce(Logged(message.value))


class NotInfiniteTwice(Laws):
    seen = ()

    def see(self, event):
        self.seen += (event.value,)
        if self.seen == (math.inf, math.inf):
            self.broken("not infinite twice", "the first reading was lost and the second doubled")


system = System("measures", lambda: {"sensor": Sensor(), "log": Log()}, laws=NotInfiniteTwice, events=[Logged])
