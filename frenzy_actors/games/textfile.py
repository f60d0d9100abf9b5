"""Reads the text files that users write, however their editor saved them."""

import re
from pathlib import Path

from ..core.errors import BadInput
from ..trace.unpacking import wide_encoding

LARGEST_FILE = 2 * 1024 * 1024

#: How the files of spreadsheets and word processors begin: .xlsx, .ods and .docx; .xls and .doc; .rtf.
_DOCUMENTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")
#: Word processors and web pages put these where a plain space, or nothing, was meant.
_LOOKALIKES = str.maketrans({"\u00a0": " ", "\u202f": " ", "\u200b": None, "\ufeff": None, "\x1a": None})
#: Text that was copied from a Markdown page together with the fence around it.
_FENCED = re.compile(r"(\s*)```\w* *(\n.*\n)```\s*", re.DOTALL)
#: The first line of some CSV files, which tells Excel the separator.
_SEPARATOR_LINE = re.compile(r"\Asep=[,;\t]$", re.MULTILINE)


def read_text(path: Path) -> str:
    """The file's text, with `\\n` ending each line."""
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise BadInput(f"{path}: cannot read the file: {error.strerror}") from None
    if len(data) > LARGEST_FILE:
        raise BadInput(f"{path}: the file is larger than the limit of {LARGEST_FILE >> 20} MB")
    if data.startswith(_DOCUMENTS):
        raise BadInput(f"{path}: not a text file, but a workbook or a document; save it as CSV or as plain text")
    text, readable = _decode(data)
    text = _with_newlines(text).translate(_LOOKALIKES)
    if "\0" in text:
        raise BadInput(f"{path}, line {line_at(text, text.index(chr(0)))}: not a text file: it holds zero bytes")
    if not readable:
        raise BadInput(
            f"{path}, line {line_at(text, len(text))}: a character here is damaged, or in an encoding "
            "that cannot be read; save the file as UTF-8"
        )
    text = _SEPARATOR_LINE.sub("", text)
    return fenced[1] + fenced[2] if (fenced := _FENCED.fullmatch(text)) else text


def line_at(text: str, index: int) -> int:
    return text.count("\n", 0, index) + 1


def _decode(data: bytes) -> tuple[str, bool]:
    """The text as far as it can be read, and whether that is all of it."""
    if encoding := wide_encoding(data):
        try:
            return data.decode(encoding), True
        except UnicodeDecodeError as error:
            return data[: error.start].decode(encoding, "replace"), False
    lines = []
    for line in data.splitlines(keepends=True):  # one by one, since two editors may each have saved some
        try:
            lines.append(line.decode("utf-8"))
        except UnicodeDecodeError:
            try:
                lines.append(line.removeprefix(b"\xef\xbb\xbf").decode("cp1252"))
            except UnicodeDecodeError:
                return "".join(lines) + "\0" * (b"\0" in data), False
    return "".join(lines), True


def _with_newlines(text: str) -> str:
    """Any number of CRs before an LF are one line end, as a file that was converted twice has them."""
    return re.sub(r"\r+\n?", lambda ends: "\n" if ends[0][-1] == "\n" else "\n" * len(ends[0]), text)
