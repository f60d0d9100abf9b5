"""The trace tools, with a test that has fixtures as their program."""

import pytest

from tests.commands import in_process_of_its_own

from .running import session_of

SUITE = """
    import pykka

    class Account(pykka.ThreadingActor):
        balance = 0
        def read(self):
            return self.balance
        def write(self, balance, note):
            self.balance = balance

    @pytest.fixture(scope="module")
    def account():
        ref = Account.start()
        yield ref.proxy()
        ref.stop()

    class TestBank:
        @pytest.mark.frenzy(trace="lost.jsonl")
        @pytest.mark.parametrize("tellers", [1, 2])
        def test_deposits(self, account, tmp_path, tellers):
            print("the test's own output")
            together(*[lambda: account.write(account.read().get() + 1, str(tmp_path)).get()] * tellers)
            assert account.read().get() == tellers, "a deposit was lost"
    """
TEST = "test_it.py::TestBank::test_deposits[2]"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hosting")
    assert session_of(folder, SUITE).outcome("test_deposits[2]") == "FAILED"
    (folder / "pytest.ini").write_text("[pytest]\naddopts = -n 2 --frenzy-runs 5\ntimeout = 0.001")
    return folder


@pytest.fixture
def trace(recorded, monkeypatch):
    monkeypatch.chdir(recorded)
    return lambda tool, *words, **more: in_process_of_its_own("trace", tool, "lost.jsonl", *words, **more)


@pytest.mark.slow
def test_a_replay_finds_the_recorded_test_in_its_file_and_keeps_its_json_apart(trace):
    ran = trace("replay", "--system", "test_it.py", "--json")
    assert (ran.status, "a deposit was lost" in ran.json["failure"]) == (1, True), ran.err
    assert ran.err.count("the test's own output") == 1


@pytest.mark.slow
def test_a_replay_breaks_in_the_handler(trace):
    ran = trace("replay", "--system", TEST, "--break", 1, typed="p 'balance', self.balance\nc\n")
    assert "('balance', 0)" in ran.out, ran.err
    assert "The replay matches the record" in ran.out


@pytest.mark.slow
def test_a_report_takes_the_test(trace):
    ran = trace("export", "--to", "html", "--system", TEST)
    assert (ran.status, ran.out.lower().startswith("<!doctype html>"), "a deposit was lost" in ran.out) == (
        0,
        True,
        True,
    )


@pytest.mark.slow
def test_a_test_that_is_not_there_is_refused(trace):
    ran = trace("replay", "--system", "test_it.py::test_gone")
    assert (ran.status, "pytest could not collect 'test_it.py::test_gone'" in ran.err) == (2, True), ran.err
