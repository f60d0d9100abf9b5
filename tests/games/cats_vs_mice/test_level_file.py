import os
import tomllib
from pathlib import Path

import pytest

from frenzy_actors.core.errors import BadInput
from frenzy_actors.games.cats_vs_mice.level_file import load_level
from tests.commands import SAMPLES, lines_of, linux_only, written

LEVEL = (SAMPLES / "two-at-once.toml").read_text()


def loaded(old, new):
    assert old in LEVEL
    return load_level(Path(written("l.toml", LEVEL.replace(old, new))))


@pytest.mark.parametrize("quotes", ["“”", "””", "„“", "«»", "\u2018\u2019", '“"'])
def test_curly_quotes_are_quotes(quotes):
    level = loaded('"helmet"', "helmet".join(quotes))
    assert [mouse.kind for mouse in level.mice] == ["basic", "helmet"]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("“Tom\u2019s #1”", "Tom\u2019s #1"),
        ('"The “big” one"', "The “big” one"),
        ("'The “big” one' # “a", "The “big” one"),
        ('"""Wait "..........."\n“for it”"""', 'Wait "..........."\n“for it”'),
        ('"a" # ' + "." * 50, "a"),
    ],
)
def test_text_and_comments_are_left_as_they_are(typed, name):
    assert loaded('"Two at once"', typed).name == name


@pytest.mark.parametrize(("typed", "cheese"), [("1000", 1000), ("1_000", 1000), ("50.0", 50), ("1e3", 1000)])
def test_a_plain_number_is_read(typed, cheese):
    assert loaded("300", typed).cheese == cheese


def test_three_decimals_are_decimals_in_a_time():
    assert loaded("at = 5", "at = 1.500").mice[0].at == 1.5


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("300", "1.000", "cheese = 1.000 is ambiguous: write 1000 or 1,"),
        ("300", '"25.000"', "write 25000 or 25,"),
        ("300", "1.500", "write 1500,"),
        ("300", "1,000", "line 2.*no thousands separator"),
        ("300", "1 000", "line 2.*no thousands separator"),
        ("300", "1.000.000", "line 2.*no thousands separator"),
        ("at = 5", "at = 5,5", "line 4.*decimal point"),
        ('once"', "once”", "line 1.*curly"),
        ("300", "9" * 5000, "line 2: a number is too long"),
        ("300", "0x" + "f" * 5000, "line 2: a number is too long"),
        ("300", "[" * 5000, "nested too deeply"),
    ],
    ids=lambda text: text[:12],
)
def test_a_doubtful_value_is_refused_with_its_cause(old, new, message):
    with pytest.raises(BadInput, match=message):
        loaded(old, new)


@pytest.mark.parametrize("part", ["a", '"a"', " 'a=,' ", "“a”", "1"])
@pytest.mark.parametrize("form", ["{} = 1", "[{}]", "[[{}]]", "x = {{ {} = 1 }}", 'x = {{ y = """#"""", {} = 1 }}'])
def test_a_deeply_dotted_key_never_reaches_the_parser(monkeypatch, part, form):
    monkeypatch.setattr(tomllib, "loads", None)
    with pytest.raises(BadInput, match="line 2: a dotted key is nested too deeply"):
        loaded("cheese = 300", form.format(".".join([part] * 1000)))


@linux_only
def test_a_level_named_after_a_file_whose_name_is_not_utf8_plays_and_is_recorded(frenzy):
    path = written(os.fsdecode(b"caf\xe9.toml"), LEVEL.partition("\n")[2])
    assert frenzy("cats-vs-mice", "--level", path, "--virtual", "--seconds", 1, "--trace", "t.jsonl").status == 0
    assert lines_of("t.jsonl")[0]["options"]["level"]["name"] == "caf\ufffd"
