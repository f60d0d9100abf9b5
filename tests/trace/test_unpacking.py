import bz2
import gzip
import io
import zipfile
import zlib
from pathlib import Path

import pytest

from frenzy_actors.core.errors import BadInput
from frenzy_actors.trace import unpacking
from frenzy_actors.trace.reader import Trace
from tests.commands import written

LAST = '{"n":3,"t":1.5e-3,"body":{"a":[-1,true,false,null,"é\\u00e9\\ud83d\\ude00 \\"€"],"b": {}}}'.encode()


def read(data):
    """How many deliveries there are, whether the run's end was reached, and whether it was called cut off."""
    notices = []
    trace = Trace(Path(written("read", data)), notices.append)
    return sum(1 for _ in trace), trace.end is not None, any("cut off" in notice for notice in notices)


def zipped(*contents):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, content in enumerate(contents):
            archive.writestr(f"{number}.jsonl", content)
    return file.getvalue()


@pytest.fixture
def rows(recorded):
    return Path(recorded).read_bytes().splitlines(keepends=True)


@pytest.mark.parametrize("added", [b"\n", b"\r\n", b"\n\n \n"])
def test_a_trace_cut_off_anywhere_and_given_a_newline_is_still_cut_off(rows, added):
    for last in (LAST, rows[3].rstrip(), rows[-1].rstrip()):
        for length in range(1, len(last)):
            assert read(b"".join(rows[:3]) + last[:length] + added) == (2, False, True), last[:length]


@pytest.mark.parametrize("added", [b"\n", b"\r\n"])
def test_so_is_a_gzipped_one(rows, added):
    data = gzip.compress(b"".join(rows), mtime=0)
    for length in range(400, len(data) - 40, 23):
        assert read(data[:length] + added) == read(data[:length])
        assert read(data[:length])[1:] == (False, True)


def test_damage_is_not_taken_for_a_cut(rows):
    for after in ([rows[3][:20] + b"\n", rows[4]], [b"{oops\n"], [b'{"n":3}\n']):
        with pytest.raises(BadInput, match="line 4: damaged"):
            read(b"".join([*rows[:3], *after]))


PACKED = {
    "padded with zeros": lambda data: gzip.compress(data) + bytes(1000),
    "one zero": lambda data: gzip.compress(data) + b"\0",
    "a newline": lambda data: gzip.compress(data) + b"\n",
    "other bytes after": lambda data: gzip.compress(data) + b"\x1f and more",
    "zeros between": lambda data: gzip.compress(data[:700]) + bytes(9) + gzip.compress(data[700:]),
    "empty streams": lambda data: gzip.compress(b"") + gzip.compress(b"\xef\xbb\xbf" + data) + gzip.compress(b""),
    "stored": lambda data: gzip.compress(data, compresslevel=0),
    "utf-16": lambda data: gzip.compress(data.decode().encode("utf-16")),
    "zip": zipped,
}


@pytest.mark.parametrize("chunk", [1, 1 << 16])
@pytest.mark.parametrize("way", PACKED)
def test_what_gzip_accepts_reads_whole(monkeypatch, rows, way, chunk):
    monkeypatch.setattr(unpacking, "CHUNK", chunk)
    assert read(PACKED[way](b"".join(rows))) == (len(rows) - 2, True, False)


def test_a_wrong_checksum_and_other_archives_are_refused(rows):
    data = b"".join(rows)
    checksum = zlib.crc32(data).to_bytes(4, "little")
    for packed, cause in [
        (gzip.compress(data).replace(checksum, b"oops"), "gzip data is damaged"),
        (zipped(data).replace(checksum, b"oops"), "cannot read the zip archive"),
        (zipped(data, data), "holds 2 files"),
        (bz2.compress(data), "packed with bzip2"),
    ]:
        with pytest.raises(BadInput, match=cause):
            read(packed)
