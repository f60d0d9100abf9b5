"""Polling is proved, a loop that a fair scheduler can stay in is a livelock, and time is handled as runs handle it."""

import math

import pytest

from frenzy_actors import Actor, Address, BadInput, Laws, explore, replay

from .small import Note, Said, Sender, by_states, raced, system


class Poller(Actor):
    """Asks itself again and again until it has heard `enough`."""

    def __init__(self, enough="ready", every=None):
        self.enough, self.every, self.ready = enough, every, False

    def on_start(self):
        self.receive(Note("poll"))

    def receive(self, message):
        if message.value != "poll":
            self.ready |= message.value == self.enough
        elif not self.ready and self.every is None:
            self.send(self.address, message)
        elif not self.ready:
            self.send_later(self.every, self.address, message)


@pytest.mark.parametrize("every", [None, 0.1])
@pytest.mark.parametrize("max_delay", [0, math.inf])
def test_polling_that_a_waiting_message_ends_is_proved(every, max_delay):
    assert by_states(raced(lambda: Poller(every=every), "ready"), max_delay=max_delay).complete


def test_polling_that_a_timer_ends_is_proved():
    assert by_states(system(lambda: {"it": Poller(every=0.1), "alarm": Sender("it", "ready", after=5)})).complete


@pytest.mark.parametrize("every", [None, 0.1, 50])
@pytest.mark.parametrize("max_delay", [0, math.inf])
def test_polling_for_what_may_be_lost_is_a_livelock_that_replays(every, max_delay):
    polling = raced(lambda: Poller(every=every), "ready")
    found = by_states(polling, lose=1, max_delay=max_delay, trace="loop.jsonl")
    assert (found.complete, found.failure.law, found.failure.deliveries >= 4) == (False, "livelock", True)
    way_in, loop = found.failure.story.split("And then, again and again:")
    assert ("was lost" in way_in, loop.count("it got it's Note(value=poll)")) == (True, 1)
    assert replay(polling, "loop.jsonl").failure.startswith("Livelock: delivery 4 can repeat for ever")


class Echo(Actor):
    def receive(self, message):
        self.reply(message)


class Caller(Echo):
    def on_start(self):
        self.send(Address(f"{self.name}-echo"), Note())


def test_the_loop_that_is_told_keeps_no_message_waiting():
    pairs = system(lambda: {"a": Caller(), "a-echo": Echo(), "b": Caller(), "b-echo": Echo()})
    loop = by_states(pairs).failure.story.split("And then")[1]
    assert [loop.count(f" {name} got ") for name in ("a", "a-echo", "b", "b-echo")] == [1, 1, 1, 1]


class Polite(Actor):
    """Takes the lock if its timer fires before the other's claim arrives, and else steps back and tries again."""

    def __init__(self, other):
        self.other, self.wants, self.done = Address(other), False, False

    def on_start(self):
        self.wants = True
        self.send(self.other, Note("may I"))

    def receive(self, message):
        match message.value:
            case "may I":
                self.reply(Note("no" if self.wants else "yes"))
            case "no":
                self.wants = False
                self.send(self.address, Note("again"))
            case "again":
                self.on_start()
            case "yes":
                self.wants, self.done = False, True


def test_a_fair_loop_is_a_livelock_though_there_is_a_way_out_of_it():
    assert by_states(system(lambda: {"a": Polite("b"), "b": Polite("a")})).failure.law == "livelock"


def test_a_livelock_is_found_among_states_that_have_no_end():
    class Retrier(Actor):
        def on_start(self):
            self.receive(Note())

        def receive(self, message):
            self.send(Address("deaf"), Note())
            self.send_later(1, self.address, Note())

    assert by_states(system(lambda: {"it": Retrier(), "deaf": Sender("it")})).failure.law == "livelock"


def test_a_system_that_runs_for_ever_may_loop_and_is_still_held_to_its_laws():
    assert by_states(raced(lambda: Poller(every=1), "other", forever=True)).complete

    class Late(Actor):
        ticks = 0

        def receive(self, message):
            self.ticks += 1
            self.send_later(50, self.address, message)
            if self.ticks == 5:
                self.announce(Said())

    assert by_states(raced(Late, 1, forever=True)).failure.law == "nothing is said"
    assert by_states(raced(Late, 1)).failure is None  # whose run ends at 60 s


class Ready(Laws):
    def eventually(self, actors):
        return {"it is ready": actors["it"].ready}


def test_a_goal_that_a_fair_loop_never_meets_is_a_livelock():
    class Ticker(Poller):
        def receive(self, message):
            self.ready |= message.value == "ready"
            if message.value == "poll":
                self.send_later(1, self.address, message)

    ticking = raced(Ticker, "ready", laws=Ready, forever=True)
    assert by_states(ticking).complete
    failure = by_states(ticking, lose=1).failure
    assert (failure.law, "'it is ready' never comes true" in failure.story) == ("livelock", True)


class Relay(Actor):
    """Waits as long as the first value says, then 30 s more, and then speaks."""

    stage = 0

    def receive(self, message):
        if self.sender != self.name:
            if not self.stage:
                self.stage = 1
                self.send_later(message.value, self.address, Note())
        elif self.stage == 1:
            self.stage = 2
            self.send_later(30, self.address, Note())
        else:
            self.announce(Said())


class Speaks(Laws):
    spoke = False

    def see(self, event):
        self.spoke = True

    def finish(self, summary):
        assert self.spoke


@pytest.mark.parametrize("waits", [(1, 2), (1, 40), (40, 1), (40, 50), (70,)])
@pytest.mark.parametrize("laws", [Speaks, None])
def test_a_run_ends_at_the_systems_seconds_as_under_any_strategy(waits, laws):
    timed = raced(Relay, *waits, **({"laws": laws} if laws else {}))
    assert by_states(timed).complete == explore(timed, strategy="exhaustive").complete


def test_a_handler_that_reads_the_clock_sees_each_time_that_it_could():
    class Punctual(Actor):
        def receive(self, message):
            assert message.value != "early" or self.now < 2

    def actors():
        return {"it": Punctual(), "a": Sender("it", "early", after=1), "b": Sender("it", "late", after=2)}

    assert by_states(system(actors)).failure.law == "crash"
    assert by_states(system(actors), max_delay=0).complete
    with pytest.raises(BadInput, match="the time is read by it"):
        by_states(system(actors, forever=True))


def test_a_law_that_reads_the_runs_length_sees_it():
    class Brisk(Laws):
        def finish(self, summary):
            assert summary["seconds"] < 3

    assert by_states(system(lambda: {"it": Sender("it", 1, after=2)}, Brisk)).complete
    assert by_states(system(lambda: {"it": Sender("it", 1, after=4)}, Brisk)).failure is not None


def test_a_law_may_keep_a_deliverys_number_and_polling_is_still_proved():
    class Chatty(Poller):
        def receive(self, message):
            self.announce(Said())
            super().receive(message)

    class Keeping(Laws):
        def see(self, event):
            self.latest = self.delivery

    assert by_states(raced(Chatty, "ready", laws=Keeping)).complete


def test_a_run_that_is_too_long_is_stuck_though_a_shorter_one_reaches_the_same_state():
    class Detour(Actor):
        greeted = False

        def receive(self, message):
            if message.value == "ask" and not self.greeted:
                self.send(self.address, Note("detour"))
            self.greeted |= message.value == "hello"

    assert by_states(raced(Detour, "hello", "ask"), max_steps=5).complete
    assert by_states(raced(Detour, "hello", "ask"), max_steps=4).failure.law == "stuck"


def test_a_law_that_compares_deliveries_tells_them_apart():
    class Teller(Actor):
        def receive(self, message):
            self.announce(Said())

    class OneDelivery(Laws):
        seen = ()

        def see(self, event):
            assert not self.seen or self.delivery in self.seen
            self.seen += (self.delivery,)

    assert by_states(raced(Teller, 1, 2, laws=OneDelivery)).failure is not None


@pytest.mark.parametrize(("word", "law"), [("other", "stuck"), ("ready", None)])
def test_polling_with_a_count_is_stuck_only_if_a_fair_order_does_not_end_it(word, law, monkeypatch):
    class Counting(Poller):
        polls = 0

        def receive(self, message):
            self.polls += 1
            super().receive(message)

    for module in ("states.state_pass", "schedulers.virtual"):
        monkeypatch.setattr(f"frenzy_actors.actors.{module}.MOST_IN_AN_INSTANT", 50)
    found = by_states(raced(Counting, word), max_states=1000)
    assert (found.complete, found.failure and found.failure.law) == (False, law)


class Asker(Actor):
    """Asks again, each time after a longer wait, until it is answered."""

    def __init__(self, growth):
        self.growth, self.tries, self.answered = growth, 0, False

    def on_start(self):
        self.receive(Note("again"))

    def receive(self, message):
        self.answered |= message.value != "again"
        if not self.answered:
            self.send(Address("other"), Note())
            self.send_later(10 * self.growth**self.tries, self.address, message)
            self.tries += 1


@pytest.mark.parametrize("growth", [1, 2])
def test_retries_that_are_counted_are_proved_only_if_they_end(growth):
    assert by_states(system(lambda: {"it": Asker(growth), "other": Echo()}), lose=1).complete
    found = by_states(system(lambda: {"it": Asker(growth), "other": Sender("it")}))
    assert (found.complete, found.failure, "no sign of ending" in found.verdict) == (False, None, True)


def test_resent_mail_is_alike_whenever_it_was_sent():
    found = by_states(system(lambda: {"it": Asker(1), "other": Echo()}), lose=1)
    # The tries, the questions and the answers that wait, each up to 7; whether one is lost, or answered; the timer.
    assert (found.complete, found.states < 8**3) == (True, True)


def test_a_timer_that_mail_leads_to_counts_from_when_the_mail_was_sent():
    def actors(after):
        class Forwarder(Actor):
            def receive(self, message):
                self.send(Address("relay"), Note(1))

        return {"relay": Relay(), "it": Forwarder(), "alarm": Sender("it", 1, after=after)}

    assert by_states(system(lambda: actors(20), Speaks)).complete
    assert by_states(system(lambda: actors(40), Speaks)).failure is not None
