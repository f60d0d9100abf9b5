"""The code that Python compiled from a file as it imported it, which spares us compiling all of that again."""

import linecache
import marshal
import struct
from contextlib import suppress
from importlib.machinery import ModuleSpec
from importlib.util import MAGIC_NUMBER
from types import CodeType
from typing import NamedTuple


class Precompiled(NamedTuple):
    path: str
    #: How that file begins if it was made from the text that we have read. Python trusts it on the same terms.
    header: bytes

    def code(self) -> CodeType | None:
        with suppress(Exception), open(self.path, "rb") as file:  # the program may have mocked `open`
            if file.read(len(self.header)) == self.header and type(code := marshal.loads(file.read())) is CodeType:
                return code
        return None


def precompiled(file: str, spec: object) -> Precompiled | None:
    """For a file that `linecache` has just read."""
    if type(spec) is ModuleSpec and spec.origin == file and spec.cached is not None:
        match linecache.cache.get(file):
            case (int(size), float(changed), _, _):
                stamp = struct.pack("<3I", 0, int(changed) % 2**32, size % 2**32)
                return Precompiled(spec.cached, MAGIC_NUMBER + stamp)
    return None
