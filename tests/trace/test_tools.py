import json
import signal
from itertools import pairwise
from pathlib import Path

import pytest

from frenzy_actors.games.frenzy import routes
from frenzy_actors.trace.measures import Durations, MailboxPeak
from tests.commands import ended, events_in, eventually, in_process_of_its_own, lines_of, posix_only, started, written

from .conftest import first


def shown(frenzy, *words):
    return [int(row.split()[0]) for row in frenzy("trace", "show", *words).out.splitlines()[1:]]


def test_show_filters_by_type_time_name_and_label(frenzy, recorded):
    lines = lines_of(recorded)[1:-1]
    assert shown(frenzy, recorded, "--type", "turn") == [line["n"] for line in lines if line["type"] == "Turn"]
    assert shown(frenzy, recorded, "--since", 1, "--until", 2) == [line["n"] for line in lines if 1 <= line["t"] <= 2]
    about = [line["n"] for line in lines if '"enemy-1"' in json.dumps(line)]
    assert shown(frenzy, recorded, "--actor", "enemy-1") == about
    assert shown(frenzy, recorded, f"--actor={events_in(recorded, 'spawned')[1]['label']}") == about


def test_show_spells_out_control_characters(frenzy, edited):
    out = frenzy("trace", "show", edited(lambda lines: lines[2].update(type="\x1b[2J\n"))).out
    assert ("\x1b" in out, r"\x1b[2J\n" in out) == (False, True)


def test_show_ends_quietly_when_its_pipe_closes(frenzy):
    frenzy("stress", "--virtual", "--seconds", 0.5, "--trace", "big.jsonl")
    with started("trace", "show", "big.jsonl") as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (0, "")


@posix_only
def test_show_follows_a_running_game_to_its_end():
    with started("--headless", "--script", written("s.txt", "0 faster"), "--trace", "t.jsonl") as game:
        eventually(lambda: lines_of("t.jsonl"))
        with started("trace", "show", "t.jsonl", "--follow") as show:
            eventually(lambda: "pace(interval_ms=700)" in show.stdout.readline())
            game.send_signal(signal.SIGINT)
            ran = ended(show)
    assert (ran.status, "[dropped]" in ran.out, ran.err) == (0, True, "")


def test_stats_counts_by_actor_and_type(frenzy, recorded):
    figures, lines = frenzy("trace", "stats", recorded, "--json").json, lines_of(recorded)
    assert figures["dropped"] == lines[-1]["end"]["messages"]["dropped"] > 0
    assert figures["types"]["Spawn"]["handled"] == 4
    assert figures["actors"]["player"] | {"sent": 4, "handled": 4} == figures["actors"]["player"]
    assert "enemy-1" in frenzy("trace", "stats", recorded).out


def test_percentiles_and_mailbox_peaks():
    durations, mailbox = Durations(), MailboxPeak()
    durations.add([ms / 1000 for ms in range(1, 1001)])
    assert durations.in_ms() == {"p50": pytest.approx(502, abs=2), "p99": pytest.approx(994, abs=4), "max": 1000}
    for queued, taken in [(0, 1), (0.5, 2), (0.6, 3), (2.5, 4), (9, 9)]:
        mailbox.see(queued, taken)
    assert mailbox.peak == 3


def test_why_explains_the_last_game_over_and_folds_ordinary_turns(frenzy):
    script = written("s.txt", "0 spawn 0 0\n" + "0 faster\n" * 7)
    frenzy(30, "--motion", "hunter", "--virtual", "--seed", 1, "--script", script, "--trace", "t.jsonl")
    out = frenzy("trace", "why", "t.jsonl").out
    assert "enemy-1 ate player" in out.splitlines()[0]
    assert all(
        words in out for words in ("Spawn(cell=[0,0])", "history of enemy-1", "history of player", "ordinary turns")
    )
    assert len(out.splitlines()) < 30 < len(lines_of("t.jsonl"))
    assert frenzy("trace", "why", "t.jsonl", 1).out.startswith("Delivery 1,")
    frenzy("trace", "why", "t.jsonl", 99999).refused("no delivery 99999")


def test_why_speaks_of_a_game_only_for_a_run_of_one(frenzy):
    frenzy(30, "--virtual", "--seconds", 0.1, "--trace", "game.jsonl")
    assert frenzy("trace", "why", "game.jsonl").out.startswith("No law was broken and no game ended. Name a")
    written(
        "idle.py",
        "from frenzy_actors import Actor, System\n"
        "class Idle(Actor):\n"
        "    def receive(self, message): ...\n"
        'system = System("idle", lambda: {"idle": Idle()})\n',
    )
    frenzy("run", "idle.py:system", "--trace", "idle.jsonl")
    why = frenzy("trace", "why", "idle.jsonl", "--system", "idle.py:system")
    assert why.out.startswith("No law was broken. Name a")


def test_check_and_why_find_a_law_broken_in_the_record(frenzy, recorded, edited):
    assert frenzy("trace", "check", recorded).status == 0
    number = first(lines_of(recorded), type="Move", to="board")["n"]

    def teleport(lines):
        lines[number]["events"][0]["cell"][1] += 2

    ran = frenzy("trace", "check", edited(teleport), "--json")
    assert (ran.status, ran.json["violations"][0]["law"], ran.json["violations"][0]["deliveries"][-1]) == (1, 2, number)
    assert frenzy("trace", "why", "edited.jsonl").out.startswith("Law 2 is broken")


def test_replay_names_the_first_difference_when_the_file_has_changed(frenzy, recorded, edited):
    move = first(lines_of(recorded), type="Move", **{"from": "enemy-1"})
    for change in ({"body": {"step": "sideways"}}, {"sent": 7}, {"events": []}, {"cause": 1}):
        ran = frenzy("trace", "replay", edited(lambda lines: lines[move["n"]].update(change)))  # noqa: B023
        assert (ran.status, f"differs at delivery {move['n']}." in ran.err) == (1, True)
        assert "recorded: " in ran.err
        assert "replayed: " in ran.err
    ran = frenzy("trace", "replay", edited(lambda lines: lines[-1]["end"].update(digest="0")))
    assert (ran.status, "final summary" in ran.err) == (1, True)


def test_replay_names_the_first_difference_when_the_code_has_changed(frenzy, recorded, monkeypatch):
    monkeypatch.setattr(routes.Hunter, "advance", lambda self, player: setattr(self, "next", "nowhere"))
    ran = frenzy("trace", "replay", recorded, "--json")
    move = first(lines_of(recorded), type="Move", **{"from": "enemy-1"})
    assert (ran.status, ran.json["differs"]["delivery"]) == (1, move["n"])
    assert "next=nowhere" in ran.json["differs"]["replayed"]


def test_a_trace_of_another_release_replays_and_if_it_differs_the_message_names_that_release(frenzy, edited):
    ran = frenzy("trace", "replay", edited(lambda lines: lines[0].update(release="0.0.1")))
    assert (ran.status, ran.err) == (0, "")
    ran = frenzy("trace", "replay", edited(lambda lines: (lines[0].update(release="0.0.1"), lines[1].update(sent=99))))
    assert (ran.status, "Release 0.0.1 recorded it" in ran.err, "corrected" in ran.err) == (1, True, True)


def test_replay_can_stop_early(frenzy, recorded):
    number = first(lines_of(recorded), type="Spawn", to="board")["n"]
    counts = [
        len(frenzy("trace", "replay", recorded, "--until", n, "--json").json["enemies"]) for n in (number - 1, number)
    ]
    assert counts == [0, 1]


def test_break_enters_the_debugger_in_the_handler(frenzy, recorded):
    turn = first(lines_of(recorded), type="Turn")
    ran = in_process_of_its_own("trace", "replay", recorded, "--break", turn["n"], typed="p self.name, message\nc\n")
    assert all(words in ran.out for words in ("enemy.py", "receive()", "('enemy-1', Turn(", "reaches its digest"))
    left = in_process_of_its_own("trace", "replay", recorded, "--break", turn["n"] + 1, typed="q\n")
    assert (left.status, "play()" in left.out, "Traceback" in left.err) == (0, True, False)
    frenzy("trace", "replay", recorded, "--break", first(lines_of(recorded), dropped=True)["n"]).refused("was dropped")


@pytest.mark.parametrize("filters", [[], ["--actor", "enemy-1"]])
def test_perfetto_gets_an_arrow_for_each_message_between_slices_that_never_overlap(frenzy, recorded, filters):
    assert frenzy("trace", "export", recorded, "--to", "perfetto", "--output", "p.json", *filters).status == 0
    events = json.loads(Path("p.json").read_text())["traceEvents"]
    slices, starts, ends, names = ([event for event in events if event["ph"] == phase] for phase in "XsfM")
    assert [each["id"] for each in starts] == [each["id"] for each in ends] == shown(frenzy, recorded, *filters)
    for anchor in starts + ends:
        assert sum(s["tid"] == anchor["tid"] and s["ts"] < anchor["ts"] < s["ts"] + s["dur"] for s in slices) == 1
    assert all(start["ts"] < end["ts"] for start, end in zip(starts, ends, strict=True))
    for name in names:
        assert all(a["ts"] + a["dur"] <= b["ts"] for a, b in pairwise(s for s in slices if s["tid"] == name["tid"]))


@pytest.mark.parametrize(("label", "escaped"), [(";", "#59;"), ("#", "#35;"), ("<", "#60;"), ('"', "#34;"), ("[", "[")])
def test_mermaid_keeps_a_label_as_text(frenzy, edited, label, escaped):
    path = edited(lambda lines: first(lines, type="Spawn", to="board")["events"][0].update(label=label))
    out = frenzy("trace", "export", path, "--to", "mermaid").out
    assert all(words in out for words in (f" as enemy-1 ({escaped})\n", f"label={escaped} ", "-)", "-x"))


def test_mermaid_stops_within_its_limit_and_says_so(frenzy):
    frenzy("stress", "--virtual", "--seconds", 0.2, "--trace", "big.jsonl")
    ran = frenzy("trace", "export", "big.jsonl", "--to", "mermaid")
    assert (30_000 < len(ran.out) < 50_000, "--since" in ran.err) == (True, True)


def test_an_export_never_overwrites_a_trace(frenzy, recorded):
    frenzy("trace", "export", recorded, "--to", "mermaid", "--output", recorded).refused("is a trace")


def test_perfetto_never_meets_a_string_that_ends_in_a_backslash(frenzy, edited):
    path = edited(lambda lines: first(lines, type="Spawn", to="board")["events"][0].update(label="\\"))
    out = frenzy("trace", "export", path, "--to", "perfetto").out
    assert "\\\\" not in out
    assert {"name": "enemy-1 (\\)"} in [event.get("args") for event in json.loads(out)["traceEvents"]]
