"""What the commands say. Results go to standard output, and all else to standard error."""

import json
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

FINISHED = 0
FAILED = 1
BAD_INPUT = 2
UNPROVED = 3


def notify(text: str) -> None:
    with suppress(OSError):  # a closed terminal must not stop a clean shutdown
        print(text, file=sys.stderr, flush=True)


def print_json(value: Mapping[str, Any]) -> None:
    print(json.dumps(value))
