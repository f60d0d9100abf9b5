from pathlib import Path

import pytest

from frenzy_actors.core.errors import BadInput
from frenzy_actors.games.kit.textfile import read_text
from tests.commands import written


def read(data):
    return read_text(Path(written("f.txt", data)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_accents_survive_each_encoding(encoding):
    assert read("a\r\ncrème\r\r\nb\r\rc".encode(encoding)) == "a\ncrème\nb\n\nc"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("start", ["", "# crème\n", "# coding: cp1252 “é”\n", "€", "é"])
@pytest.mark.parametrize("text", ["O.B\n", ".;.;.;#;.;.;.;.\n" * 20, ". . . . . . . \n" * 90, "1 up"])
def test_a_board_or_a_short_script_is_never_taken_for_another_encoding(encoding, start, text):
    if start in ("€", "é") and encoding in ("utf-16-le", "utf-16-be"):
        start = f"#{start}"  # with no mark, the first character tells the byte order
    assert read((start + text).encode(encoding)) == start + text


def test_an_empty_file_is_empty_text():
    assert [read("".encode(encoding)) for encoding in ("utf-8", "utf-8-sig", "utf-16")] == ["", "", ""]


def test_a_markdown_fence_is_dropped_and_the_lines_keep_their_numbers():
    assert read("\n```text\n1 left\n```\n") == "\n\n1 left\n"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (
            "a\r\n“b”\r\n".encode() + "# ねこ、\r\n".encode("shift_jis"),
            "damaged, or in an encoding .* save the file as UTF-8",
        ),
        (b"a\rb\r\x81", "the text is damaged"),
        ("a\nb\nc".encode("utf-16")[:-1], "the text is damaged"),
        ("a\n\ud800b\nc".encode("utf-16", "surrogatepass"), "the text is damaged"),
        (b"one\ntwo\0", "line 2: not a text file"),
        (b"PK\x03\x04\x14\0", "save it as CSV"),
        (b"{\\rtf1\\ansi 1 left}", "plain text"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(data, message):
    with pytest.raises(BadInput, match=message):
        read(data)
