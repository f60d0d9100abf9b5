import sys

import pytest

from frenzy_actors.cli.kit.arguments import shell_words


@pytest.mark.parametrize(
    ("word", "posix", "cmd"),
    [
        ("bank.py:main", "bank.py:main", "bank.py:main"),
        (r"C:\runs\a.jsonl", r"'C:\runs\a.jsonl'", r"C:\runs\a.jsonl"),
        ("my run.jsonl", "'my run.jsonl'", '"my run.jsonl"'),
        ("a&b", "'a&b'", '"a&b"'),
        ("my runs\\", "'my runs\\'", '"my runs\\\\"'),
        ('say "hi"', "'say \"hi\"'", '"say ""hi"""'),
        ("a%PATH%", "a%PATH%", '"a"^%"PATH"^%'),
        ("", "''", '""'),
    ],
)
def test_a_hint_is_quoted_for_the_shell_of_the_system(monkeypatch, word, posix, cmd):
    for platform, expected in (("linux", posix), ("win32", cmd)):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", platform)
            assert shell_words("frenzy", word) == f"frenzy {expected}"


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("--bug x", "'--bug'"),
        ("-b x", "'-b'"),
        ("15 --bug x", "'--bug'"),
        ("--bug=x", "'--bug'"),
        ("--virtual --sead 3", "'--sead'; did you mean --seed?"),
        ("stress --Enemies 3", "'--Enemies'; did you mean --enemies?"),
        ("explore --rush 15", "'--rush'"),
        ("trace why t.jsonl --actor board", "'--actor'"),
        ("trace export --format perfetto t.jsonl", "'--format'"),
        ("color-wars -l 3", "'-l'"),
    ],
)
def test_an_unknown_option_is_called_that(frenzy, words, named):
    frenzy(*words.split()).refused(f"unknown option {named}")
