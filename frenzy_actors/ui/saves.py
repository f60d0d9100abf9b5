"""Best scores, opened levels and settings, in one JSON file.

Each change locks the file, reads it again, applies itself and replaces the file whole. So two games
at once lose nothing, and a crash leaves the old file or the new one. Trouble with the file is told
once and never stops play.
"""

import itertools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import filelock
import msgspec
import platformdirs

from ..games.textfile import read_text
from ..runtime.errors import BadInput

VERSION = 1
LOCK_SECONDS = 2.0


class Settings(msgspec.Struct):
    muted: bool = False
    full_screen: bool = False
    reduced_motion: bool = False
    #: What the menu last chose for Frenzy.
    size: int = 15
    motion: str = "stairs"
    rush: bool = False


class Saved(msgspec.Struct):
    format: Literal["frenzy-saves"]
    version: int
    best: dict[str, int] = {}
    unlocked: dict[str, int] = {}
    settings: Settings = msgspec.field(default_factory=Settings)


class _Stamp(msgspec.Struct):
    version: int


def saves_path() -> Path:
    home = os.environ.get("FRENZY_HOME") or platformdirs.user_data_dir("frenzy-actors", appauthor=False)
    return Path(home).expanduser() / "saves.json"


class Saves:
    def __init__(self, path: Path, notify: Callable[[str], None], *, read_only: bool = False) -> None:
        self._path = path
        self._notify = notify
        self._read_only = read_only
        self._saved = Saved("frenzy-saves", VERSION)
        if os.path.exists(path):
            self._change(None)

    @property
    def settings(self) -> Settings:
        return self._saved.settings

    def best(self, key: str | None) -> int:
        return self._saved.best.get(key or "", 0)

    def unlocked(self, game: str) -> int:
        return self._saved.unlocked.get(game, 1)

    def offer_score(self, key: str | None, score: int) -> None:
        if key is not None and score > self.best(key):
            self._change(lambda saved: _raise_to(saved.best, key, score))

    def unlock(self, game: str, level: int) -> None:
        if level > self.unlocked(game):
            self._change(lambda saved: _raise_to(saved.unlocked, game, level))

    def set(self, **settings: Any) -> None:
        def change(saved: Saved) -> None:
            saved.settings = msgspec.structs.replace(saved.settings, **settings)

        self._change(change)

    def _change(self, change: Callable[[Saved], None] | None) -> None:
        if change is None:
            self._read()  # needs no lock, since the file is only ever replaced whole
            return
        try:
            if not self._read_only:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                with filelock.FileLock(self._path.with_suffix(".lock"), timeout=LOCK_SECONDS):
                    self._read(locked=True)
                    change(self._saved)
                    if not self._read_only:
                        self._write()
        except OSError as error:
            self._stop_saving(f"cannot save: {error.strerror or 'another game holds the lock'}")
        change(self._saved)

    def _read(self, *, locked: bool = False) -> None:
        if not os.path.exists(self._path):
            return
        try:
            text = read_text(self._path)
            if (version := msgspec.json.decode(text, type=_Stamp).version) > VERSION:
                self._stop_saving(f"its version, {version}, is from a newer release, so it is left alone")
            else:
                self._saved = msgspec.json.decode(text, type=Saved)
        except (BadInput, msgspec.DecodeError, RecursionError) as error:
            if isinstance(error.__context__, OSError):
                self._stop_saving(f"cannot read it: {error.__context__.strerror}")
            elif locked:
                self._set_aside(str(error).removeprefix(f"{self._path}: "))
            else:
                self._change(lambda saved: None)

    def _set_aside(self, cause: str) -> None:
        names = (self._path.with_name(f"saves.damaged-{number}.json") for number in itertools.count(1))
        aside = next(name for name in names if not name.exists())
        self._path.rename(aside)
        self._notify(f"{self._path}: the file is damaged ({cause}), and has been set aside as {aside.name}")

    def _write(self) -> None:
        draft = self._path.with_suffix(".new")
        with draft.open("wb") as file:
            file.write(msgspec.json.format(msgspec.json.encode(self._saved)) + b"\n")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._path)

    def _stop_saving(self, cause: str) -> None:
        if not self._read_only:
            self._read_only = True
            self._notify(f"{self._path}: {cause}. Scores and settings last until you quit.")


def _raise_to(values: dict[str, int], key: str, value: int) -> None:
    values[key] = max(value, values.get(key, 0))
