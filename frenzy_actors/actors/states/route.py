"""Takes a path that the search by states found, on the ordinary engine."""

from collections.abc import Sequence

from ...core.choice import Chooser, Fault, Step
from ...core.choosers import Fifo
from ..messages import END_OF_TIME, INSTANT, Crashed, Start
from ..schedulers.pending_mail import DeliveryStep
from .mail import Letter, Sort

_MOST_STEPS = 10_000
_MOST_SECONDS = END_OF_TIME / 100


class Route:
    """A chooser. It leaves off at a step that is not on offer, and at the end of the path unless another goes on."""

    def __init__(self, path: Sequence[tuple[Letter, Fault | None]], then: Chooser | None = None) -> None:
        self.taken: list[DeliveryStep] = []
        self._path = path
        self._then = then

    @property
    def arrived(self) -> bool:
        return len(self.taken) == len(self._path)

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        if self.arrived:
            return None if self._then is None else self._then.choose(steps, now)
        letter, fault = self._path[len(self.taken)]
        for step in steps:
            if isinstance(step, DeliveryStep) and _carries(step, letter):
                step.fault = fault if fault in step.faults else None
                self.taken.append(step)
                return step
        return None


class Overtime:
    """A fair chooser that leaves off a run which shows no sign of ending."""

    def __init__(self) -> None:
        self.gave_up = False
        self._calm = Fifo()
        self._steps_left = _MOST_STEPS

    def choose(self, steps: Sequence[Step], now: float) -> Step | None:
        self._steps_left -= 1
        step = self._calm.choose(steps, now)
        self.gave_up = self._steps_left < 0 or step.due > _MOST_SECONDS
        return None if self.gave_up else step


def _carries(step: DeliveryStep, letter: Letter) -> bool:
    """At most one step on offer has a letter's receiver, sender, sort and delay, but for notices of crashes."""
    delivery = step.delivery
    sort = Sort.TIMER if delivery.due is not None else Sort.START if type(delivery.body) is Start else Sort.MAIL
    return (
        (delivery.to, delivery.sender, sort) == (letter.to, letter.sender, letter.sort)
        and abs(step.delay - letter.delay) < INSTANT
        and (type(delivery.body) is not Crashed or delivery.body == letter.body.value)
    )
