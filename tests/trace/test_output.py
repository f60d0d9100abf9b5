import gzip
import os
from pathlib import Path

import pytest

from frenzy_actors.core.errors import BadInput
from frenzy_actors.trace.output import ensure_writable, open_trace, save_trace
from tests.commands import ended, eventually, lines_of, linux_only, posix_only, started, written

FORMATS = ("perfetto", "mermaid")
SHORT_RUN = ("--virtual", "--seconds", 1)


@pytest.mark.parametrize("name", ["busy.jsonl", "busy.jsonl.gz"])
def test_a_trace_being_written_is_refused_to_writers_and_open_to_readers(frenzy, recorded, name):
    data = Path(recorded).read_bytes()
    with open_trace(Path(name)) as file:
        frenzy(*SHORT_RUN, "--trace", name).refused(name, "another run is writing")
        file.write(data)
        file.flush()
        frenzy("stress", "--trace", name).refused(name, "another run is writing")
        frenzy("explore", "--output", name).refused(name, "another run is writing")
        frenzy("trace", "export", recorded, "--to", "mermaid", "--output", name).refused("another run is writing")
        with pytest.raises(BadInput, match="another run is writing"):
            save_trace(Path(name), data)
        assert frenzy("trace", "check", name, "--json").json["complete"]
    assert (gzip.decompress if name.endswith(".gz") else bytes)(Path(name).read_bytes()) == data
    assert frenzy(*SHORT_RUN, "--trace", name).status == 0


def test_the_lock_dies_with_its_process_and_leaves_no_file(frenzy):
    with started("--headless", "--trace", "t.jsonl") as process:
        eventually(lambda: lines_of("t.jsonl"))
        frenzy(*SHORT_RUN, "--trace", "t.jsonl").refused("another run is writing")
        process.kill()
        ended(process)
    assert frenzy(*SHORT_RUN, "--trace", "t.jsonl").status == 0
    assert os.listdir() == ["t.jsonl"]


def test_a_shorter_trace_leaves_nothing_of_the_one_before(recorded):
    header = Path(recorded).read_bytes().splitlines(keepends=True)[0]
    save_trace(Path(recorded), header)
    assert Path(recorded).read_bytes() == header


def test_asking_whether_a_path_is_writable_changes_nothing(recorded):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    ensure_writable(Path(recorded))
    ensure_writable(Path("new.jsonl"))
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("to", FORMATS)
@pytest.mark.parametrize(
    "mine", ["print('mine')\n", '{"traceEvents": []}', "sequenceDiagram\n    Alice->>Bob: Hello\n", "\n", b"\x89PNG"]
)
def test_an_export_never_overwrites_a_file_of_another_kind(frenzy, recorded, to, mine):
    before = Path(written("notes.py", mine)).read_bytes()
    frenzy("trace", "export", recorded, "--to", to, "--output", "notes.py").refused("notes.py", "not an export")
    assert Path("notes.py").read_bytes() == before


@pytest.mark.parametrize("to", FORMATS)
@pytest.mark.parametrize("earlier", [[], ["--type", "Nothing"]])
def test_an_export_replaces_an_earlier_one(frenzy, recorded, to, earlier):
    export = ("trace", "export", recorded, "--to", to)
    assert frenzy(*export, "--output", "out", *earlier).status == 0
    assert frenzy(*export, "--output", "out", "--until", 1).status == 0
    assert Path("out").read_text() == frenzy(*export, "--until", 1).out


@pytest.mark.parametrize("to", FORMATS)
def test_a_failed_export_leaves_the_old_file_whole_and_makes_no_new_one(frenzy, recorded, edited, to):
    damaged = edited(lambda lines: lines[-3].update(n=0))
    frenzy("trace", "export", recorded, "--to", to, "--output", "old")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for output in ("old", "new"):
        frenzy("trace", "export", damaged, "--to", to, "--output", output).refused("damaged")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@posix_only
def test_an_export_keeps_a_symlink_and_the_permissions(frenzy, recorded):
    Path(written("real", "")).chmod(0o600)
    Path("link").symlink_to("real")
    assert frenzy("trace", "export", recorded, "--to", "mermaid", "--output", "link").status == 0
    assert Path("link").is_symlink()
    assert Path("real").read_text().startswith("sequenceDiagram")
    assert Path("real").stat().st_mode & 0o777 == 0o600


@linux_only
def test_an_export_can_go_to_a_device(frenzy, recorded):
    export = ("trace", "export", recorded, "--to", "mermaid")
    with started(*export, "--output", "/dev/stdout") as process:
        assert ended(process).out == frenzy(*export).out
    frenzy(*export, "--output", "/dev/full").refused("No space left")


def test_a_field_named_event_is_shown(frenzy, edited):
    path = edited(lambda lines: lines[1].update(type="Book", body={"event": "concert", "seats": 2}))
    assert "Book(event=concert seats=2)" in frenzy("trace", "show", path).out
    assert "Book(event=concert seats=2)" in frenzy("trace", "why", path, 1).out
