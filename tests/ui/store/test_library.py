"""Which runs are kept."""

import gzip
from pathlib import Path

import pytest

from frenzy_actors.actors.schedulers.virtual import VirtualScheduler
from frenzy_actors.games.frenzy.rules import Options
from frenzy_actors.games.frenzy.waves.game import Waves
from frenzy_actors.games.kit.records import Footage, Rating, Run
from frenzy_actors.ui.store import library as module
from frenzy_actors.ui.store.library import Library
from frenzy_actors.ui.store.saves import Saves, saves_path
from tests.commands import written


class Shelf:
    def __init__(self):
        self.notices = []
        self.saves = Saves(saves_path(), self.notices.append)
        self.library = Library(self.saves, self.notices.append)

    def play(self, seconds=0.0):
        """Returns the name of the run's file."""
        scheduler = VirtualScheduler(Waves(Options(30)), 1)
        with self.library.keeping(scheduler) as recording:
            scheduler.advance(seconds)
            assert scheduler.finish().ok
            if recording is not None:
                recording.caption = "A run"
        return recording and recording.path.name

    @property
    def kept(self):
        return [run.path.name for run in self.library.runs()][::-1]


def test_the_latest_twenty_are_kept_with_those_behind_each_kind_of_record_and_a_friends_file(frenzy):
    shelf, elsewhere = Shelf(), Shelf()
    best, level, row, beaten = (shelf.play() for _ in range(4))
    written("home/runs/from-a-friend.jsonl.gz", "theirs")
    shelf.saves.offer_score("a", 1, Footage(beaten))
    shelf.saves.offer_score("a", 2, Footage(best))
    shelf.saves.rate("b", 1, Rating(2), Footage(level))
    shelf.saves.rate("b", 1, Rating(1), Footage(beaten))
    elsewhere.saves.enter_run("c", Run(5, 1, 1, footage=Footage(row)))  # another game, at the same time
    latest = [shelf.play() for _ in range(23)][-20:]
    assert shelf.kept == [best, level, row, *latest]
    assert Path("home/runs/from-a-friend.jsonl.gz").exists()
    assert frenzy("trace", "replay", f"home/runs/{best}").status == 0
    assert gzip.decompress(Path("home/runs", best).read_bytes()).startswith(b'{"format":"frenzy-trace"')


def test_past_the_size_the_oldest_go_and_a_record_goes_last(monkeypatch):
    shelf = Shelf()
    record = shelf.play()
    shelf.saves.offer_score("a", 1, Footage(record))
    monkeypatch.setattr(module, "MOST_IN_ALL", 3.5 * shelf.library.runs()[0].size)
    later = [shelf.play() for _ in range(5)]
    assert shelf.kept == [record, *later[-2:]]


def test_nothing_is_deleted_while_the_saves_cannot_be_read():
    Path("home").mkdir()
    written("home/saves.json", '{"version": 99}')
    shelf = Shelf()
    assert [shelf.play() for _ in range(22)] == shelf.kept


def test_a_long_run_stops_being_recorded_and_goes_on(monkeypatch, frenzy):
    monkeypatch.setattr(module, "MOST_IN_ONE", 100)
    monkeypatch.setattr(module, "WEIGH_SECONDS", 0)
    name = (shelf := Shelf()).play(20)
    assert (len(shelf.notices), "recording stopped" in shelf.notices[0]) == (1, True)
    assert "as far as it goes" in frenzy("trace", "replay", f"home/runs/{name}").out


def test_the_setting_turns_it_off():
    (shelf := Shelf()).saves.set(record_runs=False)
    assert (shelf.play(), Path("home/runs").exists()) == (None, False)


@pytest.mark.parametrize("fails_from", [1, 3])
def test_a_full_disk_is_told_once_and_stops_no_run(monkeypatch, fails_from):
    write, calls = gzip.GzipFile.write, []

    def full(file, data):
        calls.append(data)
        if len(calls) >= fails_from:
            raise OSError(28, "No space left on device")
        return write(file, data)

    monkeypatch.setattr(gzip.GzipFile, "write", full)
    shelf = Shelf()
    first, _ = shelf.play(20), shelf.play(20)
    assert (len(shelf.notices), "No space" in shelf.notices[0]) == (1, True)
    assert shelf.kept == ([] if fails_from == 1 else [first])


def test_a_folder_that_cannot_be_made_stops_no_run():
    Path("home").mkdir()
    written("home/runs", "a file")
    shelf = Shelf()
    assert (shelf.play(), shelf.play(), len(shelf.notices)) == (None, None, 1)
