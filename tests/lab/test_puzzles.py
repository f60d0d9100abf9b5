"""Every puzzle can be won and can be lost, and its par and hints are the truth."""

from pathlib import Path

import pytest

from frenzy_actors.actors.schedulers.controlled import ControlledScheduler
from frenzy_actors.core.choice import Choice
from frenzy_actors.debugger.move_history import MoveHistory
from frenzy_actors.debugger.solving import shortest_win
from frenzy_actors.lab.course import our_course
from tests.commands import slow_except

PUZZLES = our_course().puzzles
every_puzzle = pytest.mark.parametrize(
    "puzzle",
    [pytest.param(each, id=name, marks=[pytest.mark.slow] * ((each.par or 0) > 7)) for name, each in PUZZLES.items()],
)

#: Counted from each story: the messages that must arrive before the law can break.
PARS = {"sandwich": 3, "start-order": 4, "lost-update": 8, "charged-twice": 5, "ghost-move": 3, "philosophers": 4}


def deliver(history, *wanted):
    """Deliver the envelopes that are named as "receiver:text"."""
    for each in wanted:
        history.make(Choice(next(e.name for e in history.picture.offered if f"{e.to}:{e.text}".startswith(each))))
    return history.picture


def figure(picture, name):
    return next(each for each in picture.actors if each.name == name)


@pytest.mark.slow
@every_puzzle
def test_no_fewer_moves_than_par_win(puzzle):
    driver = puzzle.driver()

    def wins_within(moves, more):  # every sequence, with none of the solver's merging of orders
        position = driver.position(moves)
        return position.won or (more > 0 and any(wins_within([*moves, move], more - 1) for move in position.moves))

    par = puzzle.fewest_moves
    with driver.searching():
        assert not wins_within([], min(par - 1, 11))  # there are too many longer sequences
    assert par == PARS.get(puzzle.name, par) == len(shortest_win(driver))


@pytest.mark.parametrize("name", slow_except(PUZZLES, 0, 10, 14))
def test_hints_lead_to_a_win_at_par_whose_trace_replays_and_fails(name, frenzy):
    puzzle = PUZZLES[name]
    history = MoveHistory(puzzle.driver())
    assert puzzle.kind == "threads" or puzzle.suspect in [each.name for each in history.picture.actors]
    moves = history.hint()
    while history.picture.broken is None:
        move = moves.pop(0) if len(moves) > 4 else history.hint()[0]  # each hint is a search
        assert move.name in [each.name for each in history.picture.offered]
        history.make(move)
    assert (len(history.moves), history.stars(par := puzzle.fewest_moves), history.picture.offered) == (par, 2, [])
    assert history.picture.source is not None
    Path("win.jsonl").write_bytes(history.driver.trace(history.moves))
    ran = frenzy("trace", "replay", "win.jsonl", *puzzle.replay_words)
    assert (ran.status, "matches the record" in ran.out) == (1, True), ran.err


@every_puzzle
def test_some_order_keeps_the_law(puzzle):
    driver = puzzle.driver()

    def can_hold(moves):
        position = driver.position(moves)
        return not position.won and (not position.moves or any(can_hold([*moves, move]) for move in position.moves))

    with driver.searching():
        assert can_hold([])


def test_a_hint_says_when_no_win_is_left_and_stars_count_par_and_hints():
    history = MoveHistory(PUZZLES["sandwich"].driver())
    deliver(history, "chef:Order", "plate:Bread")
    assert (history.hint(), history.stars(3)) == (None, 0)
    history.reset()
    deliver(history, "chef:Order", "mouse:Fetch", "plate:Cheese")
    assert (history.stars(3), history.stars(2)) == (3, 2)


def test_the_picture_has_fields_mail_source_and_sends():
    picture = deliver(
        history := MoveHistory(PUZZLES["lost-update"].driver()), "ann:Deposit", "bob:Deposit", "account:Read"
    )
    assert [(each.sender, each.text) for each in figure(picture, "account").mail] == [("bob", "Read")]
    assert [(row.n, row.sent) for row in picture.rows] == [(1, None), (2, 1), (3, 1), (4, 2)]
    picture = deliver(history, "ann:Balance(100)", "account:Write(110)")
    assert figure(picture, "account").fields == [("balance", "110", True)]
    assert figure(picture, "bob").fields == [("in_hand", "20", False)]
    source = picture.source
    assert source.lines[max(source.marked) - source.first].strip() == "self.balance = message.amount"


def test_mail_that_must_wait_says_why():
    picture = deliver(MoveHistory(PUZZLES["start-order"].driver()), "guest-1:Start", "waiter:Order")
    assert [each.held for each in figure(picture, "cook").mail] == [None, "cook gets no mail until it has started"]


def test_a_deadlock_shows_who_waits_for_whom_and_where():
    picture = deliver(
        MoveHistory(PUZZLES["ask-cycle"].driver()), "Ann:'bake'", "Bob:'bake'", "Ann:'lend'", "Bob:'lend'"
    )
    assert [(each.name, each.waits_on, len(each.mail)) for each in picture.actors[1:]] == [
        ("Ann", "Bob", 1),
        ("Bob", "Ann", 1),
    ]
    assert (picture.broken.law, [row.text for row in picture.rows]) == ("deadlock", ["'bake'"] * 2)
    for source in (figure(picture, name).source for name in ("Ann", "Bob")):
        assert '.ask("lend")' in source.lines[min(source.marked) - source.first]


def run_lines(name, *threads):
    history = MoveHistory(PUZZLES[name].driver())
    return deliver(history, *(f"{each}:" for each in threads))


def test_a_thread_stands_at_a_line_with_its_variables_beside_the_shared_values():
    picture = run_lines("tip-jar", "ann", "bob", "ann")
    bob = figure(picture, "bob")
    assert (picture.shared, figure(picture, "ann").ended) == ([("jar.coins", "2", True)], True)
    assert bob.fields == [("tip", "3", False), ("coins", "0", False)]
    assert bob.source.lines[min(bob.source.marked) - bob.source.first].strip() == "self.coins = coins + tip"
    assert run_lines("tip-jar", "ann", "bob", "ann", "bob").shared == [("jar.coins", "3", True)]


def test_threads_show_what_they_hold_and_wait_for():
    picture = run_lines("two-purses", *["ann", "bob"] * 3)
    assert [(each.holds, each.waits_for, each.waits_on) for each in picture.actors] == [
        (["purses[1].lock"], "purses[2].lock", "bob"),
        (["purses[2].lock"], "purses[1].lock", "ann"),
    ]
    picture = run_lines("serving-hatch", *["bob"] * 3, *["ann"] * 3, "cook")
    assert ("hatch.changed", "held by cook; asleep: bob, ann", True) in picture.shared
    assert figure(picture, "ann").waits_for == "a notify on hatch.changed"


def test_undo_takes_no_step_and_a_move_takes_one(monkeypatch):
    history, taken, take = MoveHistory(PUZZLES["lost-update"].driver()), [], ControlledScheduler.take
    moves = shortest_win(PUZZLES["lost-update"].driver())
    monkeypatch.setattr(
        ControlledScheduler, "take", lambda stepper, letter: (taken.append(letter), take(stepper, letter))
    )
    pictures = []
    for move in moves:
        pictures.append(history.picture)
        history.make(move)
    won = history.picture
    while history.moves:
        history.undo()
        assert history.picture is pictures.pop()
    assert len(taken) == len(moves)
    for move in moves:
        history.make(move)
    assert history.picture == won
