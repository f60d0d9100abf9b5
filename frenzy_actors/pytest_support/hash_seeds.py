"""Starts pytest again under the hash seed of the trace that `--frenzy-replay` names."""

from contextlib import suppress
from pathlib import Path

import pytest

from ..core.errors import BadInput
from ..core.process.restarting import HASH_SEED, python_for, restart
from ..trace.reader import Trace


def take_hash_seed_of_trace(config: pytest.Config) -> None:
    """Not if a program of its own called pytest, since that would begin again too."""
    words = config.invocation_params.args
    python = python_for(words)
    file = Path(config.invocation_params.dir, config.known_args_namespace.frenzy_replay)
    if python is None or Path(python[-1]).stem not in ("pytest", "py", "pytest-script") or not file.is_file():
        return
    with suppress(BadInput):  # which is reported when the session starts
        hash_seed = Trace(file).header.hash_seed
        if hash_seed is not None and hash_seed != HASH_SEED:
            if (capture := config.pluginmanager.get_plugin("capturemanager")) is not None:
                capture.stop_global_capturing()  # or the new process would write to a temporary file
            restart([*python, *words], hash_seed)
