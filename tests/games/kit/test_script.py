import pytest

from tests.commands import SAVED_AS, events_in, written

SCRIPT = "# a comment\n1 spawn 3 3  # trailing\n0.5 left\n1 faster\n1 up\n2 pause\n"


def played(frenzy, script, *more):
    return frenzy(*more, "--virtual", "--seed", 1, "--json", "--script", written("s.txt", script))


def test_lines_run_in_order_of_time_and_then_of_the_file(frenzy):
    played(frenzy, SCRIPT, "--seconds", 1.5, "--trace", "t.jsonl")
    assert [event["event"] for event in events_in("t.jsonl")] == ["spawned", "moved", "spawned", "pace", "moved"]


@pytest.mark.parametrize("way", [*SAVED_AS, "tabs"])
def test_a_script_reads_the_same_however_it_was_saved(frenzy, way):
    saved = SAVED_AS[way](SCRIPT) if way in SAVED_AS else SCRIPT.replace(" ", "\t")
    assert played(frenzy, saved).json == played(frenzy, SCRIPT).json


@pytest.mark.parametrize(
    "script",
    [
        "0,5 spawn 3 3\n,75 left\n1,250 quit",
        "0,5\tspawn\t3\t3\n0,75\tleft\t\t\n1,25\tquit\t\t",
        "# a comment;;;\n0,5;spawn;3;3\n;;;\n0,75;left;;\n1,25;quit;;",
        '"# a, b",,,\n0.5,spawn,3.0,3.0\n,,,\n0.75,left,,\n1.25,quit,,',
        '"0,5","spawn","3","3"\n"0,75",left,,\n1,25,quit,,',
    ],
)
def test_decimal_commas_and_a_spreadsheets_separators_read_like_points_and_spaces(frenzy, script):
    summary = played(frenzy, script).json
    assert summary == played(frenzy, "0.5 spawn 3 3\n0.75 left\n1.25 quit").json
    assert (summary["seconds"], len(summary["enemies"])) == (1.25, 1)


@pytest.mark.parametrize(
    ("game", "line", "cause"),
    [
        ("15", "1 jump", "unknown action 'jump'"),
        ("15", "left", "time in seconds"),
        ("15", "1.000,5 left", "such as 1.5"),
        ("15", ";1 left", "such as 1.5"),
        ("15", "#VALUE!,left", "not '#VALUE!'"),
        ("15", ",5,left", "such as 1.5"),
        ("15", "1,500 left\n2.5 up", "write 1500 or 1.500"),
        ("15", "1 left; 2 up", "takes no arguments"),
        ("15", "nan left", "time in seconds"),
        ("15", "1e99 left", "limit"),
        ("15", "-1 left", "negative"),
        ("15", "1", "an action must follow"),
        ("15", "1 left 3", "takes no arguments"),
        ("15", "1 spawn 3", "takes COLUMN ROW"),
        ("15", "1 spawn 15 0", "off the board"),
        ("15", "1 spawn 0 -1", "off the board"),
        ("15", "1 spawn a 1", "whole number"),
        ("15", "1 \x1b[2J", r"'\x1b[2J'"),
        ("color-wars", "1 left", "unknown action"),
        ("color-wars", "1 place 30 0", "off the board"),
        ("cats-vs-mice", "1 place dog 0 0", "unknown cat 'dog'"),
        ("cats-vs-mice", "1 cage 0 5", "off the board"),
    ],
)
def test_a_bad_line_is_refused_with_its_number_and_cause(frenzy, game, line, cause):
    played(frenzy, f"0 pause\n\n{line}\n", game).refused("s.txt, line 3", cause)


def test_a_file_that_is_missing_binary_or_huge_is_refused(frenzy):
    frenzy("--virtual", "--script", "none.txt").refused("none.txt", "No such file")
    played(frenzy, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR").refused("not a text file")
    played(frenzy, "1 left\n" * 400_000).refused("larger than the limit")


def test_quit_ends_the_run_and_later_lines_never_run(frenzy):
    summary = played(frenzy, "2 faster\n2 quit\n2 faster\n3 faster").json
    assert (summary["seconds"], summary["interval_ms"]) == (2, 700)


def test_a_run_ends_once_the_game_is_over_and_the_script_is_used_up(frenzy):
    x, y = played(frenzy, "0 quit").json["player"]
    assert played(frenzy, f"1 spawn {x} {y}").json["seconds"] == 1
    assert played(frenzy, f"1 spawn {x} {y}\n4 faster").json["seconds"] == 4
    assert played(frenzy, f"1 spawn {x} {y}\n4 restart\n4 pause").json["seconds"] == 600


@pytest.mark.parametrize(
    ("script", "options", "notice"),
    [
        ("700 up\n701 quit", [], "1: this action, at 700 s, and 1 more were not played: the run ended at 600 s"),
        ("3 up\n2 left", ["--seconds", 2], "1: this action, at 3 s, was not played: the run ended at 2 s"),
        ("2 quit\n2 left", [], "2: this action, at 2 s, was not played: the script quit at 2 s"),
        ("1 up\n2 left", ["--seconds", 2], None),
        ("1 up\n1.0000004 quit", [], None),
    ],
)
def test_actions_that_the_end_cuts_off_get_a_notice(frenzy, script, options, notice):
    ran = played(frenzy, script, *options)
    assert (ran.status, ran.err) == (0, f"s.txt, line {notice}\n" if notice else "")


@pytest.mark.parametrize("game", ["15", "color-wars", "cats-vs-mice"])
def test_on_threads_too_the_notice_is_for_those_actions_only(frenzy, game):
    ran = frenzy(game, "--headless", "--seconds", 0.1, "--script", written("s.txt", "0.1 pause\n60 resume"))
    assert ran.err == "s.txt, line 2: this action, at 60 s, was not played: the run ended at 0.1 s\n"


@pytest.mark.parametrize("text", ["", "\n\n", "# nothing yet\n"])
def test_an_empty_script_gets_a_notice_and_the_run_goes_on(frenzy, text):
    ran = frenzy("--virtual", "--seconds", 1, "--script", written("s.txt", text))
    assert (ran.status, "s.txt: the script has no actions" in ran.err) == (0, True)
