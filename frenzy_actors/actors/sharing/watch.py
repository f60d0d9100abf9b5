"""Looks, between the steps of one run, for a change to anything that more than one actor can reach."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ...core.choice import Chooser, Step
from ...core.errors import BadInput, printable
from ...core.inspection import Observer
from ..program import Program
from ..schedulers.controlled import ControlledScheduler
from ..states.judging import THE_LAWS
from ..states.objects import Refusal
from .holdings import holdings
from .reach import Reach
from .tallies import is_tally


@dataclass
class SharingFindings:
    """What the runs of one search have shown."""

    #: Why there can be no proof.
    reason: str | None = None
    #: Whether later runs take every two steps to race, to find the failure that the sharing may cause.
    orders_every_step: bool = False
    #: The last run's tallies. They may grow with every run, so they are not gone through again.
    tallies: list[object] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class _Change:
    text: str
    #: The object that changed, or None for a variable.
    subject: object


class SharingWatch:
    """Stands between a run and its chooser."""

    def __init__(self, chooser: Chooser, findings: SharingFindings) -> None:
        self._chooser = chooser
        self._findings = findings
        self._reach = Reach(findings.tallies)
        #: By id: each actor that there has been, and the laws; and all that their fields have led to.
        self._owners: dict[int, object] = {}
        self._held: dict[int, object] = {}
        self._changes: list[_Change] = []
        #: How many of the letters posted so far it has looked into.
        self._letters = 0
        #: What it met and cannot watch.
        self._unseen: str | None = None

    def steer(self, stepper: ControlledScheduler, observers: Sequence[Observer]) -> bool:
        if self._findings.reason is not None:
            return stepper.steer(self._chooser, observers)
        self._stepper = stepper
        is_finished = stepper.steer(self, observers)
        self._look()
        return is_finished

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        self._look()
        return self._chooser.choose(steps, now)

    def conclude(self, program: Program) -> tuple[str | None, bool]:
        """After the run: why there can be no proof, and whether the search must begin again."""
        findings = self._findings
        if findings.reason is not None:
            return findings.reason, False
        tallies = [each for each in self._changes if self._is_tally(each.subject)]
        changes = [each for each in self._changes if each not in tallies]
        if not all(self._is_tally(each) for each in self._reach.met_again.values()):
            findings.reason = "handlers add to a container that is shared, and one may read it"
        findings.tallies = [*self._reach.met_again.values(), *(each.subject for each in tallies)]
        if changes:
            findings.reason = printable(changes[0].text)
            findings.orders_every_step = self._unseen is None and self._are_made_anew(changes, program)
        findings.reason = findings.reason or self._unseen or self._shared_by_a_cache()
        return findings.reason, findings.orders_every_step or self._reach.has_missed_a_module()

    def _look(self) -> None:
        if self._unseen is not None:
            return
        stepper = self._stepper
        reach = self._reach
        for place in reach.take_changed():
            text = f"{place.culprit()} is shared, and changed in a step of {stepper.taken[-1].actor}"
            self._changes.append(_Change(text, reach.subjects.get(place)))
        try:
            if not self._owners or any(id(actor) not in self._owners for actor in stepper.actors.values()):
                self._meet_owners()
            for delivery in stepper.offers.posted[self._letters :]:
                self._letters += 1
                if id(delivery.body) not in reach.objects and delivery.sender != delivery.to:
                    reach.add(f"a {type(delivery.body).__name__} from {delivery.sender}", delivery.body)
        except Refusal as refusal:
            self._unseen = refusal.cause

    def _meet_owners(self) -> None:
        """Only as an actor is made can it come to hold what another does, unless something shared changes first."""
        owners: list[tuple[str, object]] = [*self._stepper.actors.items()]
        if not self._owners:
            owners.append((THE_LAWS, self._stepper.journal.laws))
        self._owners |= {id(owner): owner for _, owner in owners}
        taken = {id(owner) for _, owner in owners}
        for name, owner in owners:
            self._reach.add_class_of(owner)
            for title, value in holdings(name, owner):
                if id(value) in taken:
                    self._reach.add(title, value)
                elif id(value) not in self._held:
                    self._reach.add_code_of(title, value)
                taken.add(id(value))
                self._held[id(value)] = value

    def _is_tally(self, value: object) -> bool:
        return is_tally(value, self._reach, self._owners.values(), self._held.values())

    def _shared_by_a_cache(self) -> str | None:
        try:
            self._reach.check_caches()
        except Refusal as refusal:
            return refusal.cause
        return None

    def _are_made_anew(self, changes: Sequence[_Change], program: Program) -> bool:
        """More runs on what outlasts a run would begin where the last left off, and might fail for that alone."""
        try:
            owners = [*program.cast().items(), (THE_LAWS, program.laws())]
        except BadInput:
            return False
        lasting = {id(value) for name, owner in owners for _, value in holdings(name, owner)}
        return all(id(each.subject) in self._held and id(each.subject) not in lasting for each in changes)
