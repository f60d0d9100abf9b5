"""Where a failure's trace and report go, and the commands that use them."""

import gzip
import hashlib
import re
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from ..core.errors import BadInput, printable
from ..core.process.shell import shell_words
from ..core.text.masking import Mask
from ..trace.output import save_trace

#: With no cache, traces go in a temporary folder that no other user can read.
_OWN_FOLDER = pytest.StashKey[Path]()


def trace_path(item: pytest.Item, folder: Path | None, *, is_replay: bool) -> Path:
    digest = hashlib.sha256(item.nodeid.encode(errors="replace"))
    if folder is None:  # other checkouts may share the cache
        digest.update(str(item.path).encode(errors="replace"))
    name = f"{re.sub(r'[^A-Za-z0-9_]+', '-', Mask().scrub(item.name))[:60].strip('-')}-{digest.hexdigest()[:8]}"
    name += "-again.jsonl" if is_replay else ".jsonl"  # the trace that is being replayed is kept
    if folder is not None:
        return folder / name
    if (cache := getattr(item.config, "cache", None)) is not None:
        with suppress(OSError):  # a checkout that cannot be written to
            return Path(cache.mkdir("frenzy"), name)
    if _OWN_FOLDER not in item.config.stash:
        own = item.config.stash[_OWN_FOLDER] = Path(tempfile.mkdtemp(prefix="frenzy-"))
        item.config.add_cleanup(lambda: _remove_if_empty(own))
    return item.config.stash[_OWN_FOLDER] / name


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def hand_over(item: pytest.Item, trace: Path, reported: Path | None) -> str:
    """The lines that end a failure. If the trace is to be `reported`, it is put there, with its page beside it."""

    def short(path: Path) -> Path:
        folder = item.config.invocation_params.dir
        return path.relative_to(folder) if path.is_relative_to(folder) else path

    test = f"{short(item.path)}::{item.nodeid.partition('::')[2]}"
    lines = [
        f"Read it:        {shell_words('frenzy', 'trace', 'why', short(trace))}",
        f"Replay it:      {shell_words('pytest', test, f'--frenzy-replay={short(trace)}')}",
        f"Step through:   {shell_words('frenzy', 'trace', 'replay', short(trace), '--system', test, '--window')}",
    ]
    if reported is not None:
        from ..trace.report import write_report

        try:
            if reported != trace:
                save_trace(reported, _unzipped(trace))
            write_report(reported, reported.with_suffix(".html"))
            lines.append(f"Report:         {short(reported.with_suffix('.html'))}")
        except BadInput as error:  # the failure itself matters more
            lines.append(f"No report:      {error}")
    return "\n".join(map(printable, lines))


def _unzipped(trace: Path) -> bytes:
    return gzip.decompress(trace.read_bytes()) if trace.suffix.lower() == ".gz" else trace.read_bytes()
