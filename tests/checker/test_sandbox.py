import os
import socket
import tempfile

import pytest

from frenzy_actors import thread_safe

from . import samples


def test_a_method_that_would_do_harm_is_stopped_and_named(tmp_path, monkeypatch):
    precious = tmp_path / "precious"
    precious.write_text("all my work")
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    folder = os.getcwd()
    before = sorted(tmp_path.rglob("*"))
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setattr(samples.Harmful, "precious", precious, raising=False)
        monkeypatch.setattr(samples.Harmful, "address", server.getsockname(), raising=False)
        found = thread_safe(samples.Harmful, scenarios=10)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    outside = f"it would change {precious}, which is outside its temporary folder"
    assert found.skipped == {
        **dict.fromkeys(("wipe", "overwrite", "move"), outside),
        "launch": "it would start a process",
        "send": "it would open a connection",
    }
    assert found.checked == ["take", "note"]
    assert precious.read_text() == "all my work"
    assert sorted(tmp_path.rglob("*")) == before
    assert os.getcwd() == folder
    precious.unlink()  # the guard has gone
