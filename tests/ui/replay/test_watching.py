"""The players' replay: slow motion, watching a kept run, and playing on."""

import json
import math
from pathlib import Path

import pytest

from frenzy_actors.games.cats_vs_mice.game import CatsVsMice
from frenzy_actors.games.cats_vs_mice.level import Entry, Level
from frenzy_actors.games.cats_vs_mice.level import Options as CatsOptions
from frenzy_actors.games.color_wars.game import ColorWars
from frenzy_actors.games.color_wars.messages import Place
from frenzy_actors.games.color_wars.rules import Layout
from frenzy_actors.games.color_wars.rules import Options as ColorWarsOptions
from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.messages import Spawn
from frenzy_actors.games.frenzy.rules import Options
from frenzy_actors.games.frenzy.waves.game import Waves
from frenzy_actors.games.kit.board import PLAYER, Pause, Restart, Resume
from frenzy_actors.games.reel import RecordedReel, Reel
from frenzy_actors.trace.reader import Trace
from frenzy_actors.ui.kit import theme
from frenzy_actors.ui.kit.canvas import Canvas, text_width
from frenzy_actors.ui.menu.runs_page import RunsPage
from frenzy_actors.ui.replay.playback import Playback
from frenzy_actors.ui.store.ledger import Ledger
from tests.commands import SAMPLES, eventually, written
from tests.driving import Table
from tests.ui.conftest import assert_tidy, click, press, tap, viewing

TWO_MICE = Level("a", 0, (Entry(0, "sporty", 0), Entry(50, "sporty", 0)))
#: A game, how to lose it, and what the mark on the culprit says.
LOSSES = {
    "waves": (Waves(Options(9)), [], "ate you"),
    "classic": (Frenzy(Options(7, motion="hunter")), [], "ate you"),
    "color-wars": (
        ColorWars(ColorWarsOptions(board=Layout(("#" * 20,), (2, 0), (19, 0)))),
        [Place((0, 0))],
        "Blue beat you by 7",
    ),
    "cats-vs-mice": (CatsVsMice(CatsOptions(TWO_MICE)), [], "got through"),
}


def lose(view, game, opening):
    view.receive((table := Table(game)).snapshot)
    table.wait(1).send(*opening)
    while view.snapshot.status == "running":
        view.receive(table.wait(0.1).snapshot)
    return view.snapshot


@pytest.mark.parametrize("name", LOSSES)
def test_one_key_shows_a_loss_in_slow_motion_with_its_culprit_marked_and_needs_no_recording(desk, texts, name):
    game, opening, caption = LOSSES[name]
    with viewing(desk, game, (700, 420)) as view:
        lost = lose(view, game, opening)
        view.draw(lost, lost.at + 2, None)
        assert_tidy(view.controls, desk.window.surface)
        press(view.controls, "b")
        playback, start = view.playback, view.playback.position
        playback.frame(1)
        assert (playback.snapshot.status, playback.position - start <= 0.5) == ("running", True)
        texts.clear()
        playback.frame(60)
        assert (playback.snapshot, playback.playing, any(caption in text for text in texts)) == (lost, False, True)
        assert_tidy(playback.controls, desk.window.surface)
        press(playback.controls, "return")
        assert "not recorded" in playback.controls.refusal
        tap("escape")
        view.present()
        assert view.playback is None


@pytest.mark.parametrize("name", LOSSES)
def test_playing_on_after_a_loss_goes_back_to_when_it_could_be_helped(desk, name):
    game, opening, _ = LOSSES[name]
    with viewing(desk, game) as view:
        lost = lose(view, game, opening)
        playback = Playback(desk, Reel(game, 1, Path("t.jsonl"), view.recent.snapshots))
    playback.seek(999)
    playback.play_on()
    assert lost.at - playback.rewind.moment >= {"cats-vs-mice": 20, "color-wars": 1}.get(name, 2.9)


@pytest.mark.parametrize("command", ["9 --waves", "color-wars --cuts", "cats-vs-mice --level 6"])
def test_a_reel_shows_at_each_moment_what_the_game_showed(frenzy, command):
    frenzy(*command.split(), "--bot", "--virtual", "--seed", 1, "--seconds", 6, "--trace", "t.jsonl.gz")
    (reel := RecordedReel(Path("t.jsonl.gz"))).load(math.inf)
    table = Table(reel.game)
    table.scheduler.add("bot", reel.game.bot())
    for moment in (0.33, 1.13, 1.62):
        shown, played = reel.snapshots[reel.index_at(moment)], table.until(moment).snapshot
        assert reel.game.tally(shown, ()) == reel.game.tally(played, ())
    assert reel.trouble is None


def test_a_long_pause_is_cut_short():
    table = Table(game := Frenzy(Options(7)))
    snapshots = [table.snapshot, table.wait(1).send(Pause()).snapshot, table.wait(300).send(Resume()).snapshot]
    reel = Reel(game, 1, None, snapshots)
    assert (reel.positions, reel.moment_at(2.75)) == ([0, 1, 2.5], 301.25)


def test_pause_speed_and_scrubbing(desk, frenzy):
    frenzy("--waves", "--bot", "--virtual", "--seed", 1, "--seconds", 20, "--trace", "t.jsonl")
    desk.show("watch")
    (reel := RecordedReel(Path("t.jsonl"))).load(math.inf)
    (playback := Playback(desk, reel)).frame(0)

    def after(seconds, *keys):
        tap(*keys)
        playback.frame(seconds)
        return playback.position

    assert [after(1), after(1, "space"), after(0, "right"), after(1, "up", "space"), after(0, "home")] == [
        1,
        1,
        2,
        4,
        0,
    ]
    play = next(each.rect for each in playback.controls.buttons if each.label == "Play")
    click(playback.controls, (desk.window.surface.width * 40 // 100, play.top - play.height // 2))
    assert playback.position == pytest.approx(reel.length / 2, abs=1)
    press(playback.controls, "return")
    assert playback.rewind.moment == pytest.approx(playback.position, abs=0.01)


def test_a_top_ten_row_plays_its_own_game_of_a_run_that_had_several(desk):
    table = Table(game := Waves(Options(7, interval_ms=200)))
    table.scheduler.add("bot", bot := game.bot())
    bot.plays_on, ledger = False, Ledger(game, desk.saves)
    ledger.file = "20260101-000000-000000-frenzy-waves.jsonl.gz"
    ledger.note(table.play_out().snapshot)
    ledger.note(again := table.wait(1).send(Restart()).snapshot)
    ledger.note(table.play_out().snapshot)
    assert sorted(run.footage.since for run in ledger.table) == [0, again.at]


def test_a_damaged_run_in_the_list_says_so(desk):
    Path("home/runs").mkdir(parents=True)
    written("home/runs/20260101-000000-000000-frenzy.jsonl.gz", "rubbish")
    desk.show("runs")
    (page := RunsPage(desk)).frame(0)
    assert_tidy(page.controls, desk.window.surface)
    tap("return")
    page.frame(0)
    assert "damaged" in page.controls.refusal


def test_watch_names_what_is_wrong(frenzy):
    frenzy("watch").refused("no run", "yet")
    frenzy("watch", "missing.jsonl").refused("missing.jsonl")
    frenzy("watch", written("notes.txt", "hello")).refused("not a Frenzy trace")
    frenzy("watch", SAMPLES / "release-0.2.0" / "system.jsonl").refused("not a run of one of the games")
    frenzy("watch", SAMPLES / "plain" / "version-1-recorded.jsonl").refused("not a run of one of the games")
    frenzy("watch", SAMPLES / "version-1" / "frenzy.jsonl").refused("no display")


def test_a_run_that_does_not_replay_stops_where_it_differs(frenzy):
    frenzy("--virtual", "--seed", 1, "--seconds", 1, "--trace", "t.jsonl")
    (reel := RecordedReel(Path(written("u.jsonl", Path("t.jsonl").read_text().replace('"seed":1', '"seed":2'))))).load(
        9
    )
    assert (reel.loaded, "differs at delivery 1" in reel.trouble) == (True, True)


def kept(count):
    """The lines of the `count`th kept run, as far as it has been written."""
    paths = sorted(Path("home/runs").glob("*.gz"))[count - 1 : count]
    return [line for path in paths if path.stat().st_size > 100 for line in Trace(path)]


def events(count):
    return [event["event"] for line in kept(count) for event in line.events]


@pytest.mark.slow
def test_a_run_is_kept_with_no_flag_and_can_be_watched_and_played_on_unranked(window, frenzy):
    with window("color-wars", "--seed", 1) as real:
        eventually(lambda: "laid" in events(1))
        real.press("q")
        assert real.end().status == 0
    with window("watch") as real:
        assert real.title == "Watching Color Wars"
        eventually(lambda: real.title != "Watching Color Wars" or real.press("Return"))
        eventually(lambda: "resumed" in events(2))
        real.press("Right", "Return")
        eventually(lambda: "ended" in events(2))
        real.press("q")
        assert real.end().status == 0
    ran = frenzy("trace", "replay", max(Path("home/runs").iterdir()))
    assert (ran.status, "reaches its digest" in ran.out) == (0, True)
    assert json.loads(Path("home/saves.json").read_text())["best"] == {}


def test_a_rewound_run_sets_no_record_and_opens_no_level(desk):
    table = Table(game := ColorWars(ColorWarsOptions(1)))
    table.scheduler.add("bot", game.bot())
    Ledger(game, desk.saves, ranked=False).note(won := table.play_out().snapshot)
    assert (won.status, Path("home/saves.json").exists()) == ("won", False)


def test_the_slow_motion_counts_down_to_the_loss(desk, texts):
    game, opening, _ = LOSSES["waves"]
    with viewing(desk, game) as view:
        lose(view, game, opening)
        playback = Playback.of_the_loss(desk, Reel(game, 1, None, view.recent.snapshots))
    for seconds, clock in ((2, "1.5 s to go"), (60, "The end")):
        playback.frame(seconds)
        assert clock in texts


@pytest.mark.parametrize("size", [(700, 420), (1600, 1000)])
def test_the_words_on_a_culprit_never_hide_the_player(desk, monkeypatch, size):
    plates, box = [], Canvas.box

    def noting(canvas, rect, fill, *rest, **named):
        if fill == theme.PALE_RED:
            plates.append(rect)
        box(canvas, rect, fill, *rest, **named)

    monkeypatch.setattr(Canvas, "box", noting)
    game = Frenzy(Options(9, motion="hunter"))
    with viewing(desk, game, size):
        for way in ("up", "down"):
            table = Table(game).wait(0.1)
            x, y = next(piece.cell for piece in table.snapshot.pieces if piece.name == PLAYER)
            reel = Reel(game, 1, None, [table.send(Spawn((x, (y + (2 if way == "up" else -2)) % 9))).snapshot])
            while table.snapshot.status == "running":
                reel.add(table.wait(0.1).snapshot)
            playback = Playback.of_the_loss(desk, reel)
            playback.seek(reel.positions[-1] - 0.05)
            plates.clear()
            playback.draw()
            assert [plate.colliderect(playback.scene.spots[PLAYER]) for plate in plates] == [False]


def test_end_goes_to_the_end_of_a_run_that_is_still_being_read(desk, frenzy):
    frenzy("--waves", "--bot", "--virtual", "--seed", 1, "--seconds", 20, "--trace", "t.jsonl")
    desk.show("watch")
    reel = RecordedReel(Path("t.jsonl"))
    while not reel.snapshots:
        reel.load(0.0001)
    (playback := Playback(desk, reel)).draw()
    press(playback.controls, "space", "end")
    while not reel.loaded:
        playback.frame(0)
    assert playback.position == reel.length > 19
    press(playback.controls, "space")
    assert playback.position == 0


def test_help_stops_the_run_until_it_is_closed(desk, texts):
    table = Table(game := Frenzy(Options(7)))
    desk.show("watch")
    playback = Playback(desk, Reel(game, 1, None, [table.snapshot, table.wait(5).send(Pause()).snapshot]))
    playback.frame(0)
    tap("h")
    playback.frame(1)
    assert ("Home and End" in texts, playback.position) == (True, 0)
    assert_tidy(playback.controls, desk.window.surface)
    tap("escape")
    playback.frame(1)
    assert (playback.has_left, playback.position) == (False, 1)


@pytest.mark.parametrize("key", ["return", "escape"])
def test_a_run_with_no_picture_says_why_and_shows_the_way_out(desk, monkeypatch, key):
    said = []
    monkeypatch.setattr("frenzy_actors.ui.replay.playback.prose", lambda _, text, *rest, **named: said.append(text))
    desk.show("watch")
    reel = Reel(Frenzy(Options(7)), 1, None)
    reel.trouble = "line 2: damaged line"
    (playback := Playback(desk, reel, way_out="Quit")).draw()
    assert ([button.label for button in playback.controls.buttons], said) == (["Quit"], [reel.trouble])
    press(playback.controls, key)
    assert playback.has_left


@pytest.mark.slow
@pytest.mark.parametrize("size", [(700, 420), (1280, 820), (1600, 1000)])
@pytest.mark.parametrize("name", LOSSES)
def test_the_hint_of_a_rewound_run_is_not_cut_short(desk, monkeypatch, name, size):
    spare, text = [], Canvas.text

    def noting(canvas, words, at, size=theme.BODY, *rest, **named):
        if words and f"{view.scene.hint} Hold Z to rewind.".startswith(words) and "width" in named:
            spare.append(named["width"] - text_width(words, canvas.px(size)))
        return text(canvas, words, at, size, *rest, **named)

    with viewing(desk, game := LOSSES[name][0], size) as view:
        monkeypatch.setattr(Canvas, "text", noting)
        view.count_in(snapshot := Table(game).snapshot)
        view.draw(snapshot, 0, None)
    assert [room >= 0 for room in spare] == [True]


def test_the_key_that_the_pause_menu_gives_for_the_settings_works_in_play_too(desk, texts):
    with viewing(desk, game := Waves(Options(9))) as view:
        view.receive(snapshot := Table(game).snapshot)
        view.draw(snapshot, 0, None)
        press(view.controls, "o")
        view.draw(snapshot, 0, None)
    assert ("Settings" in texts, view.sent) == (True, [Pause()])


@pytest.mark.parametrize("name", LOSSES)
def test_playing_on_during_the_slow_motion_goes_as_far_back_as_at_its_end(desk, name):
    game, opening, _ = LOSSES[name]
    with viewing(desk, game) as view:
        lose(view, game, opening)
        playback = Playback.of_the_loss(desk, Reel(game, 1, Path("t.jsonl"), view.recent.snapshots))
    moments = []
    for seconds in (1, 60):
        playback.frame(seconds)
        playback.play_on()
        moments.append(playback.rewind.moment)
    assert moments[0] == moments[1]
    if name != "color-wars":  # whose slow motion is the whole of this short game
        playback.seek(0.25)
        playback.play_on()
        assert playback.rewind.moment == pytest.approx(playback.reel.snapshots[0].at + 0.25)
