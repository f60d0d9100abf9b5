"""The board of Cats vs. Mice.

What a piece may do depends on what has already happened in the same beat: a mouse bites in the beat
in which it arrives, unless a shot beats it first. So a beat is up to four rounds, in the order of
the rules. Each asks only the pieces that it concerns, and one with nobody to ask costs nothing.

That order is: walking, shots, vacuums, Sleepy Cats, bites, vacuums starting, loss, win, mice entering, throws and
cooking, input. A mouse that touches two cats bites the right-hand one. The boss bites in its own row first, and then
in the upper.
"""

from collections import Counter, deque
from typing import Literal, assert_never

from ...actors.actor import AnyActor
from ...actors.messages import Address, Message
from ..kit.board import PLAYER, SPAWNER, Pause, Restart, Restarted, Resume
from ..kit.rounds import Answers, RoundBoard
from . import rules
from .events import Beat, Beaten, Ended, Left, WaveBegan
from .floor import Floor
from .level import Options
from .messages import (
    Arrivals,
    Begin,
    Bite,
    Cage,
    CatsSnapshot,
    Collect,
    Cook,
    Input,
    Lane,
    Leave,
    Place,
    Pounce,
    Prompt,
    Sweep,
    Throw,
    Timed,
    ToggleSpeed,
    Touching,
    VacuumState,
    Walk,
)
from .pieces import BEHAVIOURS, Mouse, Vacuum

Stage = Literal["walking", "pouncing", "biting", "throwing"]


class CatsBoard(RoundBoard[Input]):
    def __init__(self, options: Options) -> None:
        super().__init__()
        self._options = options
        self._floor = Floor(options.level.cheese)
        self._status: Literal["waiting", "running", "won", "lost"] = "waiting"
        self._stage: Stage = "walking"
        self._beat = 0
        self._beat_at = 0.0
        #: Like the beat, but counted through pauses and restarts. A script's input is timed by it.
        self._ticks = 0
        self._held: deque[Timed] = deque()
        self._arrivals = Arrivals(())
        self._met: dict[str, int] = {}
        self._wave = 0
        self._named: Counter[str] = Counter()
        self._double_speed = False

    def on_start(self) -> None:
        self._open_level()
        if not self._options.waits:
            self.send(Address(PLAYER), Begin())

    @property
    def ended(self) -> bool:
        return self._status in ("won", "lost") and not self._held

    def snapshot(self) -> CatsSnapshot:
        floor = self._floor
        return CatsSnapshot(
            at=self.now,
            status="running" if self._status == "waiting" else self._status,
            paused=self.paused,
            notice=self.notice,
            waiting=self._status == "waiting",
            beat=self._beat,
            beat_at=self._beat_at,
            double_speed=self._double_speed,
            cheese=floor.purse,
            beaten=floor.beaten,
            cats=tuple(floor.cats.values()),
            mice=tuple(floor.mice.values()),
            shots=tuple(floor.shots),
            vacuums=tuple(floor.vacuums.values()),
            piles=tuple(floor.piles.items()),
            flourishes=tuple(floor.flourishes),
            met=tuple(self._met.items()),
            wave=self._wave,
        )

    # The beat

    def period(self) -> float | None:
        if self._status == "waiting" or not (self._playing or self._held):
            return None
        return rules.BEAT_SECONDS / (2 if self._double_speed else 1)

    def tick(self) -> None:
        self._ticks += 1
        if self._playing:
            self._beat += 1
            self._begin_beat()
        else:
            self._take_held_input()

    @property
    def _playing(self) -> bool:
        return self._status == "running" and not self.paused

    def _begin_beat(self) -> None:
        floor = self._floor
        prompt = Prompt(self._beat)
        self._round(
            "walking",
            {
                **{name: Lane(mouse.speed, floor.gap(mouse)) for name, mouse in floor.mice.items()},
                **{name: prompt for name, vacuum in floor.vacuums.items() if vacuum.x is not None},
                SPAWNER: prompt,
            },
        )

    def _round(self, stage: Stage, questions: dict[str, Message]) -> None:
        self._publish()
        self._stage = stage
        self.open_round(questions)

    def settle(self, answers: Answers) -> None:
        self._floor.now = self.now
        match self._stage:
            case "walking":
                self._settle_walking(answers)
            case "pouncing":
                self._settle_pouncing(answers)
            case "biting":
                self._settle_biting(answers)
            case "throwing":
                self._settle_throwing(answers)

    def _settle_walking(self, answers: Answers) -> None:
        floor = self._floor
        self._beat_at = self.now
        self.announce(Beat(self._beat))
        for name, answer in answers.items():
            if type(answer) is Walk:
                floor.walk(name, answer.distance)
        floor.fly_shots()
        for name, answer in answers.items():
            if type(answer) is Sweep:
                floor.sweep(name, answer.distance)
            elif type(answer) is Arrivals:
                self._arrivals = answer
        sleepers = (cat for cat in floor.cats.values() if rules.CATS[cat.kind].behaviour == "pounce")
        self._round("pouncing", {cat.name: Prompt(self._beat, True) for cat in sleepers if floor.is_touched(cat)})

    def _settle_pouncing(self, answers: Answers) -> None:
        floor = self._floor
        for cat in list(floor.cats.values()):
            if isinstance(answers.get(cat.name), Pounce):
                floor.pounce(cat)
        questions: dict[str, Message] = {}
        for name, mouse in floor.mice.items():
            if (victim := floor.cat_in_reach(mouse)) is not None:
                questions[name] = Touching(self._beat, victim.name)
        breached = {row for mouse in floor.mice.values() if mouse.x <= 0 for row in mouse.rows}
        for name, vacuum in floor.vacuums.items():
            if vacuum.x is None and vacuum.row in breached:
                questions[name] = Prompt(self._beat, True)
        self._round("biting", questions)

    def _settle_biting(self, answers: Answers) -> None:
        floor = self._floor
        for name, answer in answers.items():
            if isinstance(answer, Bite):
                floor.bite(name, answer.cat)
            elif isinstance(answer, Sweep):
                floor.sweep(name, answer.distance)
        feaster = next((name for name, mouse in floor.mice.items() if mouse.x <= rules.FEAST), None)
        if feaster is not None or self._all_beaten():
            self._status = "won" if feaster is None else "lost"
            floor.events.append(Ended(self._status, feaster))
            self._round("throwing", {})
            return
        self._let_in(self._arrivals)
        tails = floor.furthest_tails()
        self._round(
            "throwing",
            {
                cat.name: Prompt(self._beat, tails.get(row, 0) >= column * rules.TILE + rules.CAT_CENTRE)
                for (column, row), cat in floor.cats.items()
                if rules.CATS[cat.kind].behaviour != "pounce"
            },
        )

    def _all_beaten(self) -> bool:
        return self._floor.beaten == len(self._options.level.mice)

    def _let_in(self, arrivals: Arrivals) -> None:
        if arrivals.wave:
            self._wave = arrivals.wave
            self._floor.events.append(WaveBegan(arrivals.wave))
        for entry in arrivals.mice:
            self._met.setdefault(entry.kind, self._beat)
            self._floor.enter(self._add("mouse", Mouse()), entry)

    def _settle_throwing(self, answers: Answers) -> None:
        for cat in list(self._floor.cats.values()):
            if type(answer := answers.get(cat.name)) is Throw:
                self._floor.throw(cat)
            elif type(answer) is Cook:
                self._floor.cook(cat)
        self._publish()
        self._take_held_input()

    # Input

    def _take_held_input(self) -> None:
        while self._held and self._held[0].beat <= self._ticks and not self.gathering:
            self.handle_input(self._held.popleft().input)

    def handle_input(self, message: Input) -> None:
        self._floor.now = self.now
        match message:
            case Timed():
                self._held.append(message)
            case Begin():
                if self._status == "waiting":
                    self.count_from(self.now if self._options.waits else 0.0)  # in step with a script's clock
                    self._begin_level()
            case Pause() | Resume():
                self.pause_or_resume(message)
            case ToggleSpeed():
                self._double_speed = not self._double_speed
                self.changed()
            case Restart():
                self._restart()
            case Place() | Cage() | Collect() if not self._playing:
                self.refuse("Not while the game is paused" if self._status == "running" else "No level is under way")
            case Place():
                self._buy(message)
            case Cage():
                if message.cell in self._floor.cats:
                    self._floor.take_cat(self._floor.cats[message.cell], "caged")
                else:
                    self.refuse("There is no cat on that tile")
            case Collect():
                for cell in list(self._floor.piles) if message.cell is None else [message.cell]:
                    self._floor.collect(cell)
            case _:
                assert_never(message)
        self._publish()

    def _buy(self, order: Place) -> None:
        if (objection := self._floor.objection_to(order.cat, order.cell)) is not None:
            self.refuse(objection)
            return
        kind = rules.CATS[order.cat]
        self._charge(kind.price)
        self._floor.place(self._add("cat", BEHAVIOURS[kind.behaviour](self._beat)), order.cat, order.cell)

    def _charge(self, price: int) -> None:
        self._floor.pay(price)

    def _restart(self) -> None:
        floor = self._floor
        for name in (*(cat.name for cat in floor.cats.values()), *floor.mice, *floor.vacuums):
            self.send(Address(name), Leave())
        self.announce(Restarted())
        self._floor = Floor(self._options.level.cheese)
        self._double_speed = False
        self.notice = None
        self._met = {}
        self._wave = 0
        self._open_level()
        self._begin_level()

    def _open_level(self) -> None:
        for row in range(rules.ROWS):
            name = self._add("vacuum", Vacuum())
            self._floor.vacuums[name] = VacuumState(name, row)
        self._publish()

    def _begin_level(self) -> None:
        self.pause_or_resume(Resume())
        self._status = "running"
        self._beat = 0
        self._begin_beat()

    def _add(self, kind: str, actor: AnyActor) -> str:
        # Numbers run on through a restart, since a piece that has left may not have stopped yet.
        self._named[kind] += 1
        return self.spawn(f"{kind}-{self._named[kind]}", actor).name

    def _publish(self) -> None:
        for event in self._floor.events:
            self.announce(event)
            if type(event) is Beaten or type(event) is Left:
                self.send(Address(event.piece), Leave())
        self._floor.events.clear()
