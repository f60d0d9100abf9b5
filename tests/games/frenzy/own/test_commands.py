import json
from pathlib import Path

import pytest

from tests.commands import HANG_SECONDS, started, written

from .writing import BODY, EXAMPLES, piece

IMPORT = "from frenzy_actors.pieces import *\n"
WOLVES = f"{EXAMPLES}/wolves.py"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("class Mine(Enemy)\n", "mine.py, line 2: SyntaxError"),
        ("\nimport nowhere\n", "mine.py, line 3: ModuleNotFoundError"),
        ("raise SystemExit\n", "mine.py, line 2: SystemExit"),
        ("class Other(Enemy):\n  def step(self, view): pass\n", "there is no class Mine; it has Other"),
        ("class Mine:\n  pass\n", "line 2: Mine does not derive from frenzy_actors.pieces.Enemy"),
        ("class Mine(Bot):\n  pass\n", "It is a Bot, for --player"),
        ("class Mine(Enemy):\n  def stepp(self, view): pass\n", "line 2: Mine has no method step"),
        ("class Mine(Enemy):\n  def step(view): pass\n", "line 3: Mine.step must take (self, view)"),
        ("class Mine(Enemy):\n  async def step(self, view): pass\n", "line 3: Mine.step is async"),
        ("class Mine(Enemy):\n  def step(s, v): pass\n  def __init__(s, a): pass\n", "line 4: Mine.__init__ must"),
        ("class Mine(Enemy):\n  name = 'x'\n  def step(s, v): pass\n", "Mine.name would replace a part of the actor"),
    ],
)
def test_a_file_that_cannot_be_used_gets_one_line(source, words, frenzy):
    written("mine.py", IMPORT + source)
    frenzy("--enemy", "mine.py:Mine").refused(words)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--enemy none.py:Mine", "none.py: cannot read the file"),
        ("--enemy Mine", "a piece is named as FILE.py:Class"),
        ("--bot mine.py:Mine", "follows --enemy or --player"),
        ("--bot --player mine.py:Mine", "--player takes the place of --bot"),
        ("--motion spiral --enemy mine.py", "--motion does not go with --enemy"),
        ("--enemy mine.py " * 7, "room for 6 kinds"),
        ("explore color-wars --enemy mine.py", "--enemy is for the game frenzy"),
        ("stress --crash-rate 0.1 --enemy mine.py", "--crash-rate is for the built-in enemies"),
    ],
)
def test_options_that_do_not_fit_are_refused(words, cause, frenzy):
    piece("return LEFT")
    frenzy(*words.split()).refused(cause)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_reads_as_an_editor_saves_it(encoding, frenzy):
    def digest():
        return frenzy("--waves", "--virtual", "--seed", 1, "--seconds", 3, "--enemy", "mine.py", "--json").json[
            "digest"
        ]

    piece("return LEFT  # é")
    clean = digest()
    written("mine.py", Path("mine.py").read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    assert digest() == clean


def test_faults_and_prints_go_to_standard_error_and_leave_the_status(frenzy):
    noisy = piece("print('thinking')\nraise ValueError('\\x1b[2J')")
    ran = frenzy("--waves", "--virtual", "--seconds", 1, "--enemy", noisy, "--json")
    assert (ran.status, len(ran.json["faults"]), "thinking" in ran.err, "\x1b" in ran.err) == (0, 10, True, False)
    assert ran.err.count(f"crashed and was restarted: mine.py, line {BODY + 1}: ValueError") == 1


@pytest.mark.parametrize("how", [(), ("--interval", 0), ("--virtual",), ("--pool",)])
def test_stress_takes_them_and_shows_no_player(how, frenzy):
    lonely = piece("assert view.player is None\nreturn view.away_from(view.player)")
    figures = frenzy("stress", "--enemies", 20, "--seconds", 0.5, "--enemy", lonely, "--json", *how).json
    crashes = [each for each in figures["faults"] if each["kind"] != "late"]
    assert (crashes, figures["violations"], figures["threads_left"]) == ([], [], 0)
    assert figures["moves"] > 0


@pytest.mark.slow
def test_the_search_finds_a_packs_race_and_checks_its_repair(frenzy):
    search = ("explore", "frenzy", "--seed", 1, "--jobs", 1, "--json", "--runs", 50)
    failure = frenzy(*search, "--enemy", f"{WOLVES}:HastyWolf").json["failure"]
    assert failure["law"] == "crash"
    assert "overtook" in failure["story"]
    assert "wolves.py, line " in failure["story"]
    assert "matches the record" in frenzy("trace", "replay", failure["trace"]).out
    again = ("explore", "--from", failure["trace"], "--runs", 20)
    frenzy(*again).refused("--enemy FILE.py:Class")
    assert [frenzy(*again, "--enemy", f"{WOLVES}:{kind}").status for kind in ("HastyWolf", "Wolf")] == [1, 0]


@pytest.mark.slow
def test_the_repair_is_proved(frenzy):
    assert frenzy("explore", "--prove", "--enemy", f"{WOLVES}:Wolf").status == 0


def test_pieces_that_share_a_variable_get_no_proof(frenzy):
    sharing = piece("Mine.leader = self.name\nreturn LEFT", more="leader = None")
    ran = frenzy("explore", "--prove", "--enemy", sharing, "--json")
    assert (ran.status, "leader" in ran.json["unproved"][0]) == (3, True)


def test_a_message_to_nobody_replays(frenzy):
    lost = piece("self.send('enemy-99', 'hi')\nreturn LEFT")
    frenzy("--waves", "--virtual", "--seconds", 1, "--enemy", lost, "--trace", "t.jsonl")
    assert frenzy("trace", "replay", "t.jsonl").status == 0


@pytest.mark.slow
def test_the_search_fails_a_piece_that_the_game_would_take_off(frenzy):
    ran = frenzy("explore", "--prove", "--enemy", piece("for _ in range(450): time.sleep(0.01)\nreturn LEFT"), "--json")
    assert (ran.status, ran.json["failure"]["law"]) == (1, "stuck")


@pytest.mark.slow
@pytest.mark.parametrize(
    "body", ["input()", "import concurrent.futures as f\nf.ThreadPoolExecutor().submit(time.sleep, 9999).result()"]
)
def test_what_a_stuck_piece_holds_does_not_spoil_the_exit(body):
    with started("--waves", "--headless", "--seconds", 1, "--enemy", piece(body), "--json") as process:
        assert process.wait(HANG_SECONDS) == 0
        assert json.load(process.stdout)["failure"] is None
