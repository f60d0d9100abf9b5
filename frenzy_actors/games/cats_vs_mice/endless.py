"""Endless: the classic rules, with a spawner that makes up ever harder waves. It can only be lost."""

from collections.abc import Collection, Mapping
from random import Random
from typing import Any

from ...actors.actor import Actor, Cast
from ...actors.messages import Event
from ...actors.searchable import Scenario
from ..kit.arcade import random_moments
from ..kit.board import BOARD, PLAYER, SPAWNER
from ..kit.player import Player
from ..kit.records import Run
from .board import CatsBoard
from .events import Ended, Opened, WaveBegan
from .game import CatsVsMice
from .laws import CatsLaws
from .level import Entry, Level, Options
from .messages import Arrivals, CatsSnapshot, Prompt
from .rules import BEAT_SECONDS, MICE, ROWS, beats

ENDLESS = Options(Level("Endless", 200, ()))

#: The wait for the first wave.
CALM_BEATS = beats(15)
#: The time from one wave to the next.
WAVE_BEATS = beats(25)
#: The part of that time in which mice enter.
ENTERING_BEATS = beats(16)
#: Every fifth wave is a big one.
BIG_EVERY = 5
BIG_FACTOR = 1.5
#: The wave in which each kind first comes. Bosses come in big waves only.
FIRST_WAVES = {"basic": 1, "helmet": 4, "sporty": 7, "boss": 10}
#: Each mouse is a thread, and waves of this many are far past what a full floor can stop.
MOST_IN_A_WAVE = 400

WAVES_IN_ORDER = 7


def weight_of(wave: int) -> float:
    """The HP of all the mice in a wave."""
    usual = 70 * wave + 25 * wave**2
    return usual * BIG_FACTOR if wave % BIG_EVERY == 0 else usual


def make_wave(seed: int, wave: int) -> list[Entry]:
    """Mice in packs, which grow with the waves. Their times count from the start of the wave."""
    random = Random(f"{seed}/{wave}")
    kinds = [kind for kind, first in FIRST_WAVES.items() if first <= wave and kind != "boss"]
    bosses = 0 if wave % BIG_EVERY else wave // FIRST_WAVES["boss"]
    mice = [Entry(2.0 * (index % 8), "boss", random.randint(1, ROWS - 2)) for index in range(bosses)]
    left = weight_of(wave) - bosses * MICE["boss"].hp
    beat = 0
    kind = kinds[-1]
    while left >= MICE["basic"].hp / 2 and len(mice) < MOST_IN_A_WAVE:
        row = random.randrange(ROWS)
        for index in range(min(random.randint(1, 1 + wave // 4), max(1, int(left // MICE[kind].hp)))):
            mice.append(Entry(min(beat + 4 * index, ENTERING_BEATS) * BEAT_SECONDS, kind, row))
            left -= MICE[kind].hp
        beat = random.randrange(ENTERING_BEATS)
        kind = random.choice(kinds)
    return mice


def first_beat(wave: int, options: Options) -> int:
    """A game that skips ahead has no calm at its start."""
    return (wave - options.first_wave) * WAVE_BEATS + (CALM_BEATS if options.first_wave == 1 else 0)


class EndlessSpawner(Actor[Prompt]):
    """Makes each wave as it comes due. A restart brings the same waves again."""

    def __init__(self, options: Options) -> None:
        super().__init__()
        self._options = options
        self._seed = 0
        self._mice: list[Entry] = []

    def on_start(self) -> None:
        self._seed = self.random.randrange(2**32)

    def receive(self, message: Prompt) -> None:
        first = self._options.first_wave
        passed, into = divmod(message.beat - first_beat(first, self._options), WAVE_BEATS)
        if passed < 0:
            self.reply(Arrivals(()))
        else:
            if into == 0:
                self._mice = make_wave(self._seed, first + passed)
            due = tuple(mouse for mouse in self._mice if beats(mouse.at) == into)
            self.reply(Arrivals(due, 0 if into else first + passed))


class EndlessBoard(CatsBoard):
    def _all_beaten(self) -> bool:
        return False


class EndlessLaws(CatsLaws):
    def __init__(self, first_wave: int) -> None:
        super().__init__()
        self._first_wave = first_wave
        self._next_wave = self._first_wave

    def see(self, event: Event) -> None:
        super().see(event)
        match event:
            case Opened():
                self._next_wave = self._first_wave
            case WaveBegan():
                if event.number != self._next_wave:
                    self.broken(WAVES_IN_ORDER, f"wave {event.number} began when wave {self._next_wave} was due")
                self._next_wave = event.number + 1
            case Ended(status="won"):
                self.broken(WAVES_IN_ORDER, "the waves came to an end")


class Endless(CatsVsMice):
    mode = "endless"
    title = "Cats vs. Mice Endless"

    def cast(self) -> Cast:
        return {BOARD: EndlessBoard(self.options), PLAYER: Player(), SPAWNER: EndlessSpawner(self.options)}

    def laws(self) -> EndlessLaws:
        return EndlessLaws(self.options.first_wave)

    def tally(self, snapshot: CatsSnapshot, living: Collection[str]) -> dict[str, Any]:
        entered = snapshot.beaten + len(snapshot.mice)
        return super().tally(snapshot, living) | {"total": entered, "wave": snapshot.wave}

    def outcome_text(self, summary: Mapping[str, Any]) -> str:
        return f"The game is {summary['status']} in wave {summary['wave']}: {summary['beaten']}"

    @property
    def score_key(self) -> str:
        return f"{self.name}/endless"

    def run_so_far(self, snapshot: CatsSnapshot) -> Run:
        return Run(snapshot.beaten, snapshot.wave, int(snapshot.beat * BEAT_SECONDS))

    def caption(self, snapshot: CatsSnapshot) -> str:
        return f"{snapshot.beaten:,} beaten, wave {snapshot.wave}"

    def own_scenario(self, random: Random, *, long: bool) -> Scenario:
        level = Level("A random kitchen", random.choice((150, 300, 800)), ())
        game = type(self)(Options(level, first_wave=random.randint(2, 4 if long else 10)))
        seconds = 28.0 if long else 8.0  # long enough for a second wave
        return Scenario(game, seconds, random_moments(random, seconds, random.randint(5, 30)))
