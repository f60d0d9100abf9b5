"""The exhaustive search plays each order about once. generated/ checks that it plays them all."""

import pykka
import pytest

from frenzy_actors import explore

from .generated.real import Keeper


class Sender(pykka.ThreadingActor):
    def on_receive(self, order):
        receiver, count = order
        for number in range(count):
            receiver.tell((self.actor_urn, number))


@pytest.mark.parametrize(("senders", "each", "orders"), [(4, 1, 24), (2, 3, 20), (3, 2, 90)])
def test_a_fan_in_takes_about_as_many_runs_as_it_has_orders(senders, each, orders):
    arrivals = []

    def fan_in():
        arrivals.append(kept := [])
        receiver = Keeper.start(kept)
        pykka.get_all([Sender.start().ask((receiver, each), block=False) for _ in range(senders)])
        pykka.ActorRegistry.stop_all()

    found = explore(fan_in, strategy="exhaustive")
    assert found.complete
    assert len({tuple(kept) for kept in arrivals if len(kept) == senders * each}) == orders
    assert found.runs <= 1.2 * orders
