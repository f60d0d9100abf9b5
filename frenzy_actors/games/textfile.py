"""Reads the text files that users write, however their editor saved them."""

import codecs
import re
from pathlib import Path

from ..runtime.errors import BadInput

LARGEST_FILE = 2 * 1024 * 1024

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
#: Word processors and web pages put these where a plain space, or nothing, was meant.
_LOOKALIKES = str.maketrans({"\u00a0": " ", "\u202f": " ", "\u200b": None, "\ufeff": None, "\x1a": None})


def read_text(path: Path) -> str:
    """The file's text, with `\\n` ending each line."""
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise BadInput(f"{path}: cannot read the file: {error.strerror}") from None
    if len(data) > LARGEST_FILE:
        raise BadInput(f"{path}: the file is larger than the limit of {LARGEST_FILE >> 20} MB")
    try:
        text = _decode(data)
    except UnicodeDecodeError as error:
        raise BadInput(f"{path}: not a text file: byte {error.start} is not {error.encoding}") from None
    if "\0" in text:
        raise BadInput(f"{path}: not a text file: it holds zero bytes")
    return re.sub(r"\r+\n|\r", "\n", text).translate(_LOOKALIKES)


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding)
    # UTF-16 with no mark: the first character of all our formats is ASCII, so half of it is zero.
    if len(data) >= 2 and (data[0] == 0) != (data[1] == 0):
        return data.decode("utf-16-le" if data[0] else "utf-16-be")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252")
