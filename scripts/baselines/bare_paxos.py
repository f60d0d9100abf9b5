"""A breadth-first search written for one model, the Paxos of examples/paxos.py. It imports nothing of ours.

A state is a tuple of the servers, the history and the channels, all plain tuples. It keeps no paths, and looks for no
livelock. Servers are 0 to 2, and the clients come after them.
"""

from functools import cache
from itertools import permutations
from typing import Any

SERVERS, MAJORITY = 3, 2
PUT, PUT_OK, GET, GET_OK, PREPARE, PREPARED, ACCEPT, ACCEPTED, DECIDED = range(9)

Tuple = tuple[Any, ...]
Sends = list[tuple[int, Tuple]]


def serve(me: int, server: Tuple, sender: int, message: Tuple) -> tuple[Tuple, Sends]:
    ballot, proposal, promises, accepts, accepted, decided = server
    kind, peers = message[0], ((me + 1) % SERVERS, (me + 2) % SERVERS)
    sends: Sends = []
    if decided:
        return server, [(sender, (GET_OK, accepted[1][1]))] if kind == GET else sends
    if kind == PUT and not proposal:
        proposal, ballot, promises = (sender, message[1]), (ballot[0] + 1, me), ((me, accepted),)
        sends = [(peer, (PREPARE, ballot)) for peer in peers]
    elif kind == PREPARE and message[1] > ballot:
        ballot, sends = message[1], [(sender, (PREPARED, message[1], accepted))]
    elif kind == PREPARED and message[1] == ballot:
        promises = tuple(sorted((*promises, (sender, message[2]))))
        if len(promises) == MAJORITY:
            greatest = max(vote for _, vote in promises)
            proposal = greatest[1] if greatest else proposal
            accepted, accepts = (ballot, proposal), accepts | 1 << me
            sends = [(peer, (ACCEPT, accepted)) for peer in peers]
    elif kind == ACCEPT and message[1][0] >= ballot:
        ballot, accepted, sends = message[1][0], message[1], [(sender, (ACCEPTED, message[1][0]))]
    elif kind == ACCEPTED and message[1] == ballot:
        accepts |= 1 << sender
        if decided := accepts.bit_count() == MAJORITY:
            sends = [*((peer, (DECIDED, (ballot, proposal))) for peer in peers), (proposal[0], (PUT_OK,))]
    elif kind == DECIDED:
        ballot, accepted, decided = message[1][0], message[1], True
    return (ballot, proposal, promises, accepts, accepted, decided), sends


@cache
def is_linearizable(history: Tuple) -> bool:
    """For each client: how many operations have finished, how many of each's had when its Get began, what it read."""

    def fits(order: Tuple) -> bool:
        value, done = None, [0] * len(history)
        for client in order:
            _, before, read = history[client]
            if not done[client]:
                value = client
            elif value != read or any(count < least for count, least in zip(done, before, strict=True)):
                return False
            done[client] += 1
        return True

    return any(map(fits, permutations(n for n, each in enumerate(history) for _ in range(max(1, each[0])))))


def search(clients: int) -> int:
    """The number of states."""
    size = SERVERS + clients
    first: list[Tuple] = [()] * size**2
    for client in range(clients):
        first[(SERVERS + client) * size + client % SERVERS] = ((PUT, client),)
    level: list[Tuple] = [((((0, 0), (), (), 0, (), False),) * SERVERS, ((0, (), None),) * clients, tuple(first))]
    seen = set(level)
    while level:
        states, level = level, []
        for servers, history, channels in states:
            for place, queue in enumerate(channels):
                if not queue:
                    continue
                (sender, me), message, after, told = divmod(place, size), queue[0], servers, history
                if me < SERVERS:
                    server, sends = serve(me, servers[me], sender, message)
                    after = (*servers[:me], server, *servers[me + 1 :])
                elif message[0] == PUT_OK and history[me - SERVERS][0]:  # a second leader has decided too
                    sends = []
                else:
                    client = me - SERVERS
                    if message[0] == PUT_OK:
                        entry, sends = (1, tuple(each[0] for each in history), None), [((me + 1) % SERVERS, (GET,))]
                    else:
                        entry, sends = (2, history[client][1], message[1]), []
                    told = (*history[:client], entry, *history[client + 1 :])
                    assert is_linearizable(told)
                mail = list(channels)
                mail[place] = queue[1:]
                for to, sent in sends:
                    mail[me * size + to] += (sent,)
                known = len(seen)
                seen.add(state := (after, told, tuple(mail)))
                if len(seen) > known:
                    level.append(state)
    return len(seen)
