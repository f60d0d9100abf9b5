"""Reads the text files that users write, however their editor saved them."""

import math
import re
from pathlib import Path

from charset_normalizer import from_bytes

from ...core.errors import BadInput
from ...trace.unpacking import wide_encoding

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
    # A board is not prose: left to judge the content, the library takes rows of dots for Chinese in UTF-16.
    # So it gets one byte to judge, and takes the first of these encodings in which the whole file decodes.
    # chardet would need no such help, but its current release makes `requests` warn in every project that has us.
    encodings = [wide] if (wide := wide_encoding(data)) else ["utf_8", "cp1252"]
    decoded = from_bytes(data, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=encodings).best()
    if decoded is None:
        raise BadInput(f"{path}: the text is damaged, or in an encoding that cannot be read; save the file as UTF-8")
    text = _with_newlines(str(decoded)).translate(_LOOKALIKES)
    if "\0" in text:
        raise BadInput(f"{path}, line {line_at(text, text.index(chr(0)))}: not a text file: it holds zero bytes")
    text = _SEPARATOR_LINE.sub("", text)
    return fenced[1] + fenced[2] if (fenced := _FENCED.fullmatch(text)) else text


def line_at(text: str, index: int) -> int:
    return text.count("\n", 0, index) + 1


def _with_newlines(text: str) -> str:
    """Any number of CRs before an LF are one line end, as a file that was converted twice has them."""
    return re.sub(r"\r+\n?", lambda ends: "\n" if ends[0][-1] == "\n" else "\n" * len(ends[0]), text)
