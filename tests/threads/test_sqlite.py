"""sqlite's wait for a lock is a wait of the run, and ends as sqlite would end it."""

import sqlite3
import threading
import time
from contextlib import closing

import pytest

from frenzy_actors import explore

from ..commands import in_process_of_its_own, written
from .ordinary import in_threads

ADD = "insert into log values (1)"


class Own(sqlite3.Connection):
    def execute(self, sql):
        return super().execute(sql)


def pause():
    """A step, at which another thread may go on."""
    with threading.Lock():
        pass


@pytest.fixture
def connect(tmp_path):
    def connect(**options):
        connection = sqlite3.dbapi2.connect(tmp_path / "log.db", **{"isolation_level": None, **options})
        connection.execute("pragma synchronous = off")
        return closing(connection)

    with connect() as db:
        db.execute("create table log (entry)")
    return connect


def count(db):
    return db.execute("select count(*) from log").fetchall()[0][0]


def proved(connect, *jobs, entries):
    def program():
        with connect() as db:
            db.execute("delete from log")
            in_threads(*jobs)
            assert count(db) == entries

    found = explore(program, strategy="exhaustive", runs=3000)
    assert found.complete, found.verdict


def holding(connect, seconds=0.0, begin="begin immediate", entry=ADD):
    def hold():
        with connect() as db:
            db.execute(begin)
            db.execute(entry).fetchall()
            time.sleep(seconds) if seconds else pause()
            db.commit()

    return hold


WRITES = {
    "execute": lambda db: db.execute(ADD),
    "cursor": lambda db: db.cursor().execute(ADD),
    "executemany": lambda db: db.executemany("insert into log values (?)", iter([(1,)])),
    "executescript": lambda db: db.cursor().executescript(f"select ';'; begin; {ADD}; commit -- done"),
}


@pytest.mark.parametrize("factory", [sqlite3.Connection, Own])
@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_two_sound_writers_are_proved(connect, write, factory):
    def writer():
        with connect(factory=factory) as db:
            write(db)

    proved(connect, holding(connect), writer, entries=2)


@pytest.mark.parametrize("end", [lambda db: db.commit(), lambda db: db.__exit__(None, None, None)])
def test_a_commit_waits_for_a_reader(connect, end):
    def writer():
        with connect(isolation_level="") as db:
            time.sleep(0.5)
            db.execute(ADD)
            end(db)

    proved(connect, holding(connect, 1, "begin", "select * from log"), writer, entries=1)


def test_a_script_that_waits_half_way_repeats_nothing(connect):
    def writer():
        with connect() as db:
            time.sleep(0.5)
            db.executescript(f"create temp table mine (entry); insert into mine values (1); {ADD}")
            assert db.execute("select * from mine").fetchall() == [(1,)]

    proved(connect, holding(connect, 1), writer, entries=2)


def test_rows_that_wait_half_way_are_each_written_once(connect):
    def rows():
        yield (1,)
        time.sleep(1)
        yield from [(2,), (3,)]

    def writer():
        with connect() as db:
            db.executemany("insert into log values (?)", rows())

    proved(connect, writer, lambda: (time.sleep(0.5), holding(connect, 1)()), entries=4)


@pytest.mark.parametrize(
    ("timeout", "first", "seconds"),
    [
        (30, "select 1", 30),
        (0, "select 1", 0),
        (30, "pragma busy_timeout = 7000", 7),
        (30, "select * from log", 0),  # a reader that waited to write could deadlock, so sqlite refuses
    ],
)
def test_the_database_is_locked_when_sqlite_would_say_so(connect, timeout, first, seconds):
    def writer():
        with connect(timeout=timeout) as db:
            time.sleep(1)
            db.execute("begin")
            db.execute(first).fetchall()
            began = time.monotonic()
            with pytest.raises(sqlite3.OperationalError, match="database is locked"):
                db.execute(ADD)
            assert time.monotonic() - began == pytest.approx(seconds, abs=0.01)

    proved(connect, holding(connect, 100), writer, entries=1)


def test_a_cursor_that_is_dropped_ends_the_wait(connect):
    def forgetful():
        with connect() as db:
            db.executescript(f"{ADD}; {ADD}")
            unfinished = db.execute("select * from log")
            time.sleep(1)
            del unfinished
            time.sleep(100)

    def writer():
        time.sleep(0.5)
        with connect() as db:
            db.execute(ADD)

    proved(connect, forgetful, writer, entries=3)


def test_calls_to_sqlite_hide_no_data_race(connect):
    def program():
        seen = []

        def first():
            with connect() as db:
                seen.append("first")
                pause()
                count(db)

        def second():
            time.sleep(1)
            with connect() as db:
                count(db)
                pause()
                seen.append("second")

        in_threads(first, second)

    assert explore(program, strategy="exhaustive").races


def test_the_program_sees_nothing_of_ours(connect):
    def program():
        with connect(timeout=3) as db:
            heard = []
            db.set_trace_callback(heard.append)
            db.execute(ADD)
            assert heard == [ADD]
            assert db.execute("pragma busy_timeout").fetchone() == (3000,)
            assert type(db) is sqlite3.Connection
            assert db.execute.__frenzy_opaque__

    before = dict(vars(sqlite3.Connection)), dict(vars(sqlite3.Cursor))
    assert explore(program, runs=1).failure is None
    assert (vars(sqlite3.Connection), vars(sqlite3.Cursor)) == before


def test_sqlite_is_left_for_the_program_to_import():
    source = """
import sys, threading, time
assert "_sqlite3" not in sys.modules
import sqlite3

def write():
    db = sqlite3.connect("late.db", isolation_level=None, timeout=0.5)
    db.execute("begin immediate")
    time.sleep(0.1)
    db.close()

def main():
    other = threading.Thread(target=write)
    other.start()
    write()
    other.join()
"""
    ran = in_process_of_its_own("explore", f"{written('late.py', source)}:main", "--prove")
    assert ran.status == 0, ran.out + ran.err
