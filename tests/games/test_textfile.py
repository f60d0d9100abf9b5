from pathlib import Path

import pytest

from frenzy_actors.core.errors import BadInput
from frenzy_actors.games.textfile import read_text
from tests.commands import written


def read(data):
    return read_text(Path(written("f.txt", data)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_accents_survive_each_encoding(encoding):
    assert read("a\r\ncrème\r\r\nb\r\rc".encode(encoding)) == "a\ncrème\nb\n\nc"


def test_lines_that_two_editors_saved_are_each_read_in_their_own_encoding():
    assert read("“crème”\n".encode("utf-8-sig") + "brûlée\n".encode("cp1252")) == "“crème”\nbrûlée\n"


def test_a_markdown_fence_is_dropped_and_the_lines_keep_their_numbers():
    assert read("\n```text\n1 left\n```\n") == "\n\n1 left\n"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("a\r\n“b”\r\n".encode() + "# ねこ、\r\n".encode("shift_jis"), "line 3: a character .* save the file as UTF-8"),
        (b"a\rb\r\x81", "line 3: a character"),
        ("a\nb\nc".encode("utf-16")[:-1], "line 3: a character"),
        ("a\n\ud800b\nc".encode("utf-16", "surrogatepass"), "line 2: a character"),
        (b"one\ntwo\0", "line 2: not a text file"),
        (b"PK\x03\x04\x14\0", "save it as CSV"),
        (b"{\\rtf1\\ansi 1 left}", "plain text"),
    ],
)
def test_what_cannot_be_read_is_named_with_its_line(data, message):
    with pytest.raises(BadInput, match=message):
        read(data)
