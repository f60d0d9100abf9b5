"""Gamepads, as keys. SDL knows the layout of each model, and names its buttons as on an Xbox pad."""

from collections.abc import Iterator
from contextlib import suppress

import pygame
from pygame._sdl2 import controller

BUTTONS = {
    pygame.CONTROLLER_BUTTON_DPAD_LEFT: "left",
    pygame.CONTROLLER_BUTTON_DPAD_RIGHT: "right",
    pygame.CONTROLLER_BUTTON_DPAD_UP: "up",
    pygame.CONTROLLER_BUTTON_DPAD_DOWN: "down",
    pygame.CONTROLLER_BUTTON_A: "return",
    pygame.CONTROLLER_BUTTON_B: "escape",
    pygame.CONTROLLER_BUTTON_X: "pad x",
    pygame.CONTROLLER_BUTTON_Y: "pad y",
    pygame.CONTROLLER_BUTTON_LEFTSHOULDER: "pad previous",
    pygame.CONTROLLER_BUTTON_RIGHTSHOULDER: "pad next",
    pygame.CONTROLLER_BUTTON_START: "space",
    pygame.CONTROLLER_BUTTON_BACK: "f1",
}
_AXES = {
    pygame.CONTROLLER_AXIS_LEFTX: ("left", "right"),
    pygame.CONTROLLER_AXIS_LEFTY: ("up", "down"),
    pygame.CONTROLLER_AXIS_TRIGGERLEFT: ("pad trigger", "pad trigger"),
}
#: Of a stick's 32,767. It lets go nearer the middle than it takes hold, so that a trembling thumb is one press.
PUSHED = 19_000
LET_GO = 13_000


class Gamepads:
    def __init__(self) -> None:
        controller.init()
        self._open: list[controller.Controller] = []
        #: The direction in which each axis is pushed, if it is.
        self._pushed: dict[int, str] = {}

    def changes(self, event: pygame.Event) -> Iterator[tuple[str, bool]]:
        """The keys that an event stands for, each with whether it has gone down."""
        if event.type == pygame.CONTROLLERDEVICEADDED:  # also for each that was there from the start
            self._open = [each for each in self._open if each.attached()]
            with suppress(pygame.error):  # it has been pulled out again
                self._open.append(controller.Controller(event.device_index))
        elif event.type in (pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP) and event.button in BUTTONS:
            yield BUTTONS[event.button], event.type == pygame.CONTROLLERBUTTONDOWN
        elif event.type == pygame.CONTROLLERAXISMOTION and event.axis in _AXES:
            before = self._pushed.pop(event.axis, None)
            way = _AXES[event.axis][event.value > 0]
            if abs(event.value) >= (LET_GO if way == before else PUSHED):
                self._pushed[event.axis] = way
            if before != (after := self._pushed.get(event.axis)):
                yield from ((name, down) for name, down in ((before, False), (after, True)) if name)
