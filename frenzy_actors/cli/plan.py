"""How a command wants a game played."""

from dataclasses import dataclass
from pathlib import Path

from ..actors.schedulers.base import Scheduler
from ..core.outcome import Outcome
from ..games.kit.arcade import Arcade
from ..games.kit.script import Script
from .kit.outcomes import describe, report_trouble
from .kit.report import notify, print_json


@dataclass(frozen=True)
class Play:
    """A game, and how it is to be played."""

    game: Arcade
    seed: int
    seconds: float | None = None
    script: Script | None = None
    bot: bool = False
    trace: Path | None = None
    json: bool = False
    #: Whether a window may choose another seed, for a fairer game.
    any_seed: bool = False

    @property
    def by_hand(self) -> bool:
        return self.script is None and not (self.bot or self.game.plays_itself)

    @property
    def is_ranked(self) -> bool:
        return self.by_hand and not self.game.has_foreign_actors

    @property
    def is_one_run(self) -> bool:
        """Whether the options are about a whole run, which playing again must then not end."""
        return not self.by_hand or self.trace is not None or self.json or self.seconds is not None

    def prepare(self, scheduler: Scheduler, otherwise: float, *, one_game: bool = False) -> float:
        """Add the script and the bot, and return when the run must end."""
        script = self.script or Script()
        scheduler.play(self.game.timed(script.cues))
        if self.bot:
            bot = self.game.bot()
            bot.plays_on = not one_game
            scheduler.add("bot", bot)
        return min(script.quit_at, otherwise if self.seconds is None else self.seconds)

    def report(self, scheduler: Scheduler, outcome: Outcome, *, as_text: bool) -> int:
        if self.json:
            print_json(outcome.summary)
        elif as_text:
            print(describe(self.game, outcome))
        if self.script and (notice := self.script.cut_off_notice(outcome.summary["seconds"])):
            notify(notice)
        return report_trouble(scheduler, outcome)
