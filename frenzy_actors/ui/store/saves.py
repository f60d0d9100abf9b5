"""Best scores, opened levels, stars, top-ten tables and settings, in one JSON file.

Each change locks the file, reads it again, applies itself and replaces the file whole. So two games
at once lose nothing, and a crash leaves the old file or the new one. Trouble with the file is told
once and never stops play.
"""

import itertools
import os
from collections.abc import Callable, Container, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import filelock
import msgspec
import platformdirs

from ...core.errors import BadInput
from ...games.frenzy import rules as frenzy
from ...games.frenzy.swarm.rules import DEFAULT_ENEMIES, MOST_ENEMIES
from ...games.kit.records import Count, Footage, Rating, Run
from ...games.kit.textfile import read_text

VERSION = 4
TABLE_ROWS = 10
LOCK_SECONDS = 2.0
LOUDEST = 10

Volume = Annotated[int, msgspec.Meta(ge=0, le=LOUDEST)]
Level = Annotated[int, msgspec.Meta(ge=1, le=10**6)]


class Settings(msgspec.Struct):
    muted: bool = False
    full_screen: bool = False
    reduced_motion: bool = False
    #: What the menu last chose for Frenzy.
    size: Annotated[int, msgspec.Meta(ge=frenzy.SMALLEST, le=frenzy.LARGEST)] = frenzy.DEFAULT_SIZE
    motion: frenzy.ClassicMotion | Literal["mixed"] = "stairs"
    rush: bool = False
    #: Swarm comes before Waves, and Waves before Rush.
    waves: bool = True
    swarm: bool = False
    enemies: Annotated[int, msgspec.Meta(ge=1, le=MOST_ENEMIES)] = DEFAULT_ENEMIES
    #: The modes that the menu last chose for Color Wars and for Cats vs. Mice.
    cuts: bool = False
    endless: bool = False
    music: Volume = 5
    effects: Volume = 8
    record_runs: bool = True


class Saved(msgspec.Struct):
    format: Literal["frenzy-saves"]
    version: Annotated[int, msgspec.Meta(ge=1)]
    best: dict[str, Count] = {}
    unlocked: dict[str, Level] = {}
    ratings: dict[str, dict[Level, Rating]] = {}
    tables: dict[str, Annotated[list[Run], msgspec.Meta(max_length=TABLE_ROWS)]] = {}
    #: The run behind a best score, by its key, and behind a level's rating, by `CAMPAIGN/LEVEL`.
    footage: dict[str, Footage] = {}
    #: How each kept run went, by its file's name.
    captions: dict[str, str] = {}
    settings: Settings = msgspec.field(default_factory=Settings)


class _Stamp(msgspec.Struct):
    version: int


def saves_path() -> Path:
    home = os.environ.get("FRENZY_HOME") or platformdirs.user_data_dir("frenzy-actors", appauthor=False)
    return Path(home).expanduser() / "saves.json"


class Saves:
    def __init__(self, path: Path, notify: Callable[[str], None], *, read_only: bool = False) -> None:
        self._path = Path(os.path.realpath(path)) if os.path.islink(path) else path  # so that a link stays one
        self._notify = notify
        self._read_only = read_only
        self._unreadable = False
        self._saved = Saved("frenzy-saves", VERSION)
        self._read()  # needs no lock, since the file is only ever replaced whole

    @classmethod
    def in_memory(cls) -> "Saves":
        """Empty saves that last as long as the object."""
        return cls(Path(os.devnull) / "nowhere", lambda notice: None, read_only=True)

    @property
    def settings(self) -> Settings:
        return self._saved.settings

    def best(self, key: str | None) -> int:
        return self._saved.best.get(key or "", 0)

    def unlocked(self, game: str) -> int:
        return self._saved.unlocked.get(game, 1)

    def ratings(self, campaign: str) -> Mapping[int, Rating]:
        """By level."""
        return self._saved.ratings.get(campaign, {})

    def table(self, key: str) -> Sequence[Run]:
        """The best first."""
        return sorted(self._saved.tables.get(key, ()), key=lambda run: -run.score)

    def refresh(self) -> bool:
        """Take in what other games have saved. Returns whether the file has always been understood."""
        if not self._read_only:
            self._read()
        return not self._unreadable

    def behind_records(self) -> dict[str, float]:
        """The file of each run that set a record which still stands, and the time at which that game began."""
        rows = (run.footage for table in self._saved.tables.values() for run in reversed(table))
        return {each.file: each.since for each in (*rows, *self._saved.footage.values()) if each is not None}

    def caption(self, file: str) -> str | None:
        return self._saved.captions.get(file)

    def add_caption(self, file: str, caption: str, kept: Container[str]) -> None:
        """Those of the runs that are no longer `kept` go."""

        def change(saved: Saved) -> None:
            saved.captions = {name: text for name, text in (saved.captions | {file: caption}).items() if name in kept}

        self._change(change)

    def rate(self, campaign: str, level: int, rating: Rating, footage: Footage | None = None) -> None:
        """Keep the most stars and the most points."""

        def change(saved: Saved) -> None:
            ratings = saved.ratings.setdefault(campaign, {})
            old = ratings.get(level, rating)
            if level not in ratings or (rating.stars, rating.points) > (old.stars, old.points):
                _link(saved, f"{campaign}/{level}", footage)
            ratings[level] = Rating(max(old.stars, rating.stars), max(old.points, rating.points))

        self._change(change)

    def enter_run(self, key: str, run: Run) -> int | None:
        """Returns its place in the table, from 1, if it has one. Of equal scores the earlier stays ahead."""

        def change(saved: Saved) -> None:
            others = [each for each in saved.tables.get(key, ()) if each is not run]
            saved.tables[key] = sorted([*others, run], key=lambda each: -each.score)[:TABLE_ROWS]
            _raise_to(saved.best, key, run.score)

        self._change(change)
        return next((place for place, each in enumerate(self.table(key), 1) if each is run), None)

    def offer_score(self, key: str | None, score: int, footage: Footage | None = None) -> None:
        if key is None or score <= self.best(key):
            return

        def change(saved: Saved) -> None:
            if score > saved.best.get(key, 0):
                saved.best[key] = score
                _link(saved, key, footage)

        self._change(change)

    def unlock(self, game: str, level: int) -> None:
        if level > self.unlocked(game):
            self._change(lambda saved: _raise_to(saved.unlocked, game, level))

    def set(self, **settings: Any) -> None:
        def change(saved: Saved) -> None:
            saved.settings = msgspec.structs.replace(saved.settings, **settings)

        self._change(change)

    def _change(self, change: Callable[[Saved], None]) -> None:
        """`change` may be applied twice, which must do no more than once."""
        try:
            if not self._read_only:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                with filelock.FileLock(self._beside(".lock"), timeout=LOCK_SECONDS):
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
                self._unreadable = True
                self._stop_saving(f"its version, {version}, is from a newer release, so it is left alone")
            else:
                self._saved = msgspec.json.decode(text, type=Saved)
                self._saved.version = VERSION
                if version == 1 and self._saved.settings.rush:  # chosen before there was Waves
                    self._saved.settings.waves = False
        except (BadInput, msgspec.DecodeError, RecursionError) as error:
            self._unreadable = True
            if isinstance(error.__context__, OSError):
                self._stop_saving(f"cannot read it: {error.__context__.strerror}")
            elif locked:
                self._set_aside(str(error).removeprefix(f"{self._path}: "))
            else:
                self._change(lambda saved: None)

    def _set_aside(self, cause: str) -> None:
        names = (self._path.with_name(f"{self._path.stem}.damaged-{number}.json") for number in itertools.count(1))
        aside = next(name for name in names if not name.exists())
        self._path.rename(aside)
        self._notify(f"{self._path}: the file is damaged ({cause}), and has been set aside as {aside.name}")

    def _write(self) -> None:
        draft = self._beside(".new")
        with draft.open("wb") as file:
            file.write(msgspec.json.format(msgspec.json.encode(self._saved)) + b"\n")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._path)

    def _beside(self, suffix: str) -> Path:
        """A working file, named so that it is never the saves file itself."""
        return self._path.with_name(self._path.name.removesuffix(".json") + suffix)

    def _stop_saving(self, cause: str) -> None:
        if not self._read_only:
            self._read_only = True
            self._notify(f"{self._path}: {cause}. Scores and settings last until you quit.")


def _link(saved: Saved, record: str, footage: Footage | None) -> None:
    if footage is None:
        saved.footage.pop(record, None)
    else:
        saved.footage[record] = footage


def _raise_to(values: dict[str, int], key: str, value: int) -> None:
    values[key] = max(value, values.get(key, 0))
