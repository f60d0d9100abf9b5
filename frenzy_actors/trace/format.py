"""The lines of a trace file, as they are written. docs/formats.md describes them for users."""

import platform
from collections.abc import Mapping
from typing import Any

import msgspec

from ..core.hashing import USERS_MODES
from ..core.process.restarting import HASH_SEED
from ..core.record import Header
from ..core.release import RELEASE
from ..core.story import MOST_STEPS, Story

FORMAT = "frenzy-trace"
VERSION = 1
#: The `mode` of a trace of an unmodified pykka program.
PLAIN = "plain"
LONGEST_LINE = 16 * 1024 * 1024
#: What a line's message and events may take. The rest is kept for names, numbers and the text of a crash.
ROOM_FOR_VALUES = LONGEST_LINE - 256 * 1024


class End(msgspec.Struct):
    end: dict[str, Any]
    #: Decoded only by the tools that tell it.
    story: msgspec.Raw = msgspec.Raw()


class Written(msgspec.Struct, gc=False, omit_defaults=True, rename={"sender": "from"}):
    """A line on its way out, with the body and the events still as the actors made them."""

    n: int
    t: float
    queued: float
    dur: float
    sender: str
    to: str
    type: str
    body: object
    cause: int | None
    sent: int
    events: object = msgspec.UNSET
    due: float | None = None
    dropped: bool = False
    crashed: str | None = None
    fault: str | None = None
    inexact: bool = False
    injected: bool = False
    unfinished: bool = False
    kind: str | None = None
    site: str | None = None
    blocked: float = 0.0
    raised: bool = False


encode_lines = msgspec.json.Encoder().encode_lines


def encode_header(identity: Mapping[str, Any], seed: int) -> bytes:
    hash_seed = HASH_SEED if identity["mode"] in USERS_MODES else None
    python = platform.python_version()
    return encode_lines([Header(FORMAT, VERSION, RELEASE, python, seed=seed, hash_seed=hash_seed, **identity)])


def encode_end(summary: Mapping[str, Any]) -> bytes:
    return encode_lines([{"end": dict(summary)}])


def with_search_seed(trace: bytes, seed: int) -> bytes:
    first, _, rest = trace.partition(b"\n")
    header = msgspec.json.decode(first, type=dict[str, msgspec.Raw])
    return encode_lines([header | {"search_seed": seed}]) + rest


def with_story(trace: bytes, story: Story) -> bytes:
    """A whole trace, with a story on its last line. The story is shortened until the line fits."""
    lines, _, last = trace.rstrip(b"\n").rpartition(b"\n")
    end = msgspec.json.decode(last, type=dict[str, msgspec.Raw])
    most = MOST_STEPS
    while most:
        story.shorten(most)
        if len(told := encode_lines([end | {"story": story}])) <= LONGEST_LINE:
            return b"\n".join([lines, told])
        most //= 2
    return trace
