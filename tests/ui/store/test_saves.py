import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from frenzy_actors.games.kit.records import Rating, Run
from frenzy_actors.ui.store.saves import Saves, saves_path
from tests.commands import SAMPLES, written

PATH = Path("saves.json")


def opened(path=PATH, **more):
    notices = []
    return Saves(path, notices.append, **more), notices


def test_scores_levels_and_settings_persist_and_only_rise():
    saves, notices = opened(saves_path())
    for score in (5, 9, 7):
        saves.offer_score("a", score)
    saves.unlock("game", 3)
    saves.unlock("game", 2)
    saves.set(muted=True)
    again, _ = opened(Path("home/saves.json"))
    assert (again.best("a"), again.best("b"), again.unlocked("game"), again.settings.muted, notices) == (
        9,
        0,
        3,
        True,
        [],
    )


def test_version_1_still_opens_whole():
    shutil.copy(SAMPLES / "version-1" / "saves.json", PATH)
    before = json.loads(PATH.read_text())
    saves, notices = opened()
    assert (saves.best("frenzy/15/stairs/rush"), saves.unlocked("cats-vs-mice"), saves.settings.size) == (42, 3, 20)
    saves.offer_score("new", 1)
    before["best"]["new"] = 1
    after = json.loads(PATH.read_text())
    assert (after["best"], after["unlocked"], notices) == (before["best"], before["unlocked"], [])
    assert after["settings"].items() >= before["settings"].items() | {("waves", False)}


def test_games_that_save_at_once_lose_nothing(monkeypatch):
    monkeypatch.setattr("frenzy_actors.ui.store.saves.LOCK_SECONDS", 60)
    games = [opened()[0] for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda n: [games[n].offer_score(f"{n}/{key}", 1) for key in range(10)], range(3)))
    assert len(json.loads(PATH.read_text())["best"]) == 30


@pytest.mark.parametrize("damage", ["", "{", "[]", '{"version": 1, "format": "frenzy-saves", "best": 3}', "\0\0\0"])
def test_a_damaged_file_is_set_aside_and_never_overwritten(damage):
    written("saves.damaged-1.json", "an earlier one")
    written(PATH, damage)
    saves, notices = opened()
    saves.offer_score("a", 1)
    assert (len(notices), "set aside as saves.damaged-2.json" in notices[0]) == (1, True)
    assert [Path(f"saves.damaged-{n}.json").read_text() for n in (1, 2)] == ["an earlier one", damage]
    assert opened()[0].best("a") == 1


def test_a_file_from_a_newer_version_is_left_alone():
    written(PATH, '{"version": 5, "best": "who knows"}')
    saves, notices = opened()
    saves.offer_score("a", 4)
    assert (saves.best("a"), len(notices), PATH.read_text()) == (4, 1, '{"version": 5, "best": "who knows"}')


def test_a_home_that_cannot_be_written_does_not_stop_play():
    saves, notices = opened(Path(written("a-file", "")) / "saves.json")
    saves.offer_score("a", 4)
    saves.set(muted=True)
    assert (saves.best("a"), saves.settings.muted, len(notices)) == (4, True, 1)


def test_a_write_that_fails_halfway_leaves_the_old_file(monkeypatch):
    saves, notices = opened()
    saves.offer_score("a", 1)

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    saves.offer_score("a", 2)
    assert (opened()[0].best("a"), "No space" in notices[0]) == (1, True)


def test_read_only_saves_write_nothing():
    opened(read_only=True)[0].set(muted=True)
    assert list(Path().iterdir()) == []


def test_version_2_opens_whole():
    shutil.copy(SAMPLES / "version-2" / "saves.json", PATH)
    before = json.loads(PATH.read_text())
    saves, notices = opened()
    assert (saves.ratings("color-wars"), saves.table("frenzy/15/waves")[0].wave) == ({1: Rating(3, 58)}, 7)
    saves.set(muted=False)
    before["settings"] |= {"music": 5, "effects": 8, "record_runs": True, "swarm": False, "enemies": 500}
    assert (json.loads(PATH.read_text()), notices) == (before | {"version": 4, "footage": {}, "captions": {}}, [])


def test_version_3_opens_whole():
    shutil.copy(SAMPLES / "version-3" / "saves.json", PATH)
    before = json.loads(PATH.read_text())
    saves, notices = opened()
    assert (sorted(saves.behind_records().values()), saves.settings.music) == ([0, 41.5], 3)
    saves.set(muted=False)
    before["settings"] |= {"swarm": False, "enemies": 500}
    assert (json.loads(PATH.read_text()), notices) == (before | {"version": 4}, [])


def test_version_4_opens_whole():
    shutil.copy(SAMPLES / "version-4" / "saves.json", PATH)
    before = json.loads(PATH.read_text())
    saves, notices = opened()
    assert ([run.won for run in saves.table("frenzy/86/swarm/500")], saves.settings.enemies) == ([True, False], 2000)
    saves.set(muted=False)
    assert (json.loads(PATH.read_text()), notices) == (before, [])


def test_a_table_keeps_the_ten_best_runs_with_the_earlier_ahead_on_a_tie():
    saves, _ = opened()
    places = [saves.enter_run("a", Run(score, wave, 0)) for wave, score in enumerate([*range(10, 20), 15, 11, 99])]
    assert places == [1] * 10 + [6, None, 1]
    assert [run.score for run in opened()[0].table("a")] == [99, 19, 18, 17, 16, 15, 15, 14, 13, 12]


@pytest.mark.parametrize(
    "impossible",
    [
        {"unlocked": {"cats-vs-mice": -3}},
        {"unlocked": {"color-wars": 0}},
        {"best": {"color-wars": -1}},
        {"best": {"color-wars": 10**40}},
        {"version": 0},
        {"settings": {"size": 31}},
        {"settings": {"motion": "hop"}},
        {"ratings": {"color-wars": {"1": {"stars": 4}}}},
        {"ratings": {"color-wars": {"-1": {"stars": 1}}}},
        {"settings": {"music": 11}},
        {"settings": {"enemies": 0}},
        {"footage": {"a": {"file": "../saves.json"}}},
        {"tables": {"a": [{"score": 1, "wave": -1, "seconds": 1}]}},
    ],
    ids=str,
)
def test_impossible_values_count_as_damage(impossible):
    written(PATH, text := json.dumps({"format": "frenzy-saves", "version": 1} | impossible))
    saves, notices = opened()
    assert (saves.unlocked("cats-vs-mice"), len(notices), Path("saves.damaged-1.json").read_text()) == (1, 1, text)


@pytest.mark.parametrize("content", [None, "{", '{"format": "frenzy-saves", "version": 1}'])
def test_a_link_stays_a_link_whatever_is_at_its_end(content):
    Path("synced").mkdir()
    if content is not None:
        written("synced/scores.new", content)
    PATH.symlink_to("synced/scores.new")
    opened()[0].offer_score("a", 7)
    assert (PATH.is_symlink(), opened(Path("synced/scores.new"))[0].best("a")) == (True, 7)
