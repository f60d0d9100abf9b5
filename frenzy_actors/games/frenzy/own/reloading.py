"""Watches the files of a run's own pieces, and loads each one again when it is saved."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ....core.errors import BadInput, printable
from .loading import Kennel, contents_of

LOOK_SECONDS = 0.1


@contextmanager
def reloading(kennel: Kennel, tell: Callable[[str], None]) -> Iterator[None]:
    """On a thread of its own, so that a file which is slow to load does not hold up the game."""
    over = threading.Event()
    loaded = kennel.contents

    def watch() -> None:
        before = dict(loaded)
        while not over.wait(LOOK_SECONDS):
            for file in kennel.files:
                now = contents_of(file)
                # An editor may empty the file, or move it, as it saves. So it must look the same twice.
                if now is not None and now == before[file] != loaded[file]:
                    loaded[file] = now
                    try:
                        kennel.reload(file)
                        news = printable(f"Reloaded {file.name}")
                    except BadInput as error:
                        cause = str(error).replace(str(file), file.name, 1)  # traces are passed on, so no folder
                        news = printable(f"{cause}. The old code plays on")
                    if not over.is_set():
                        tell(news)
                before[file] = now

    thread = threading.Thread(target=watch, name="reloader", daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join(LOOK_SECONDS)
