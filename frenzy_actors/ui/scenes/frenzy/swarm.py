"""The window of Swarm: a camera that follows the player, under the stages and beside the score and the map."""

import heapq
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from weakref import WeakKeyDictionary

from pygame import Rect

from ....games.frenzy.rules import STEPS, Piece, distance
from ....games.frenzy.swarm import rules
from ....games.frenzy.swarm.game import Swarm
from ....games.frenzy.swarm.messages import SwarmSnapshot
from ....games.kit.board import PLAYER
from ...audio.music import Layers
from ...audio.sounds import Sound
from ...kit import theme
from ...kit.canvas import Canvas, Point, ease_out, lettering, shape
from ...kit.widgets import ARROWS, ENTER, Controls
from ..kit.results import CELEBRATION_SECONDS, confetti, draw_run
from ..kit.scene import Culprit, Frame, Scene
from .camera import NIGHT, Camera, Floor
from .classic import steer
from .crowd import draw_crowd, hue
from .faces import Mood
from .own import draw_own, lost_bot
from .pieces import POP_SECONDS
from .swarm_panel import STAGE_HUES, draw_panel, draw_stages, heart

#: How long the camera takes to catch up with a step.
FOLLOW_SECONDS = 0.55
#: How long the scene of the end shows before the summary covers it.
END_SECONDS = 1.3
BANNER_SECONDS = 2.6
CATCH_SECONDS = 0.9
PANEL_WIDTH = 200
#: How many of the biggest enemies the map marks, and how many the edge of the view points to.
MARKED = 12
POINTED_TO = 3
#: The stage in which each layer of the music comes in.
ENTRANCES = {"kick": 2, "hat": 3, "snare": 3, "drive": 4, "arpeggio": 4}

_FLOORS: tuple[Floor, ...] = (
    ("#182c42", "#1d354e", "#122234"),
    NIGHT,
    ("#2a2049", "#332757", "#1f1838"),
    ("#1f1424", "#291a2e", "#140c18"),
)
#: Playing again and rewinding make a new scene of the same game, which keeps its zoom.
_CAMERAS: WeakKeyDictionary[Swarm, Camera] = WeakKeyDictionary()


def followed(snapshot: SwarmSnapshot, now: float) -> Point:
    """Where the camera is: at the player, less whatever it has yet to cover of each recent step.

    It glides with reduced motion too, since a whole board that jumped would be the greater motion.
    """
    x, y = map(float, snapshot.focus)
    for step in snapshot.steps:
        along = min(1.0, max(0.0, (now - step.at) / FOLLOW_SECONDS))
        behind = (1 - along) ** 3 * (1 + 3 * along)  # it sets off and arrives with no jerk
        across, down = STEPS[step.direction]
        x -= across * behind
        y -= down * behind
    return x, y


def _biggest(snapshot: SwarmSnapshot, worths: Mapping[str, int]) -> list[Piece]:
    """The biggest first. The small are no prize, until they are all that is left."""
    if len(snapshot.pieces) > MARKED:
        names = {name for name in heapq.nlargest(MARKED, worths, worths.__getitem__) if worths[name] >= rules.RANKS[2]}
    else:
        names = {piece.name for piece in snapshot.pieces} - {PLAYER}
    pieces = [piece for piece in snapshot.pieces if piece.name in names]
    return sorted(pieces, key=lambda piece: (-worths.get(piece.name, 1), piece.name))


class SwarmScene(Scene[SwarmSnapshot]):
    hint = "Arrows or WASD move. Land on enemies, and keep off the red cells."
    pad = "The stick steers, shoulders zoom; A is Enter, B is Esc, Start pauses"
    how_to_play = (
        "You are the yellow P. Land on an enemy to score its number, which is all that it has eaten, times your "
        f"combo. The combo halves after {rules.COMBO_SECONDS:g} s with no meal. An enemy that lands on you takes a "
        "life, and a crowned giant gives one. In the last stage the whole swarm comes for you: outlast it to win."
    )
    keys = (
        ("Arrows or WASD", "Move one cell"),
        ("+, - or the wheel", "Zoom"),
        ("R or Enter", "Play again, once the game is over"),
    )
    linger_seconds = END_SECONDS + CELEBRATION_SECONDS

    def __init__(self, game: Swarm) -> None:
        super().__init__()
        self._game = game
        self.grid = _CAMERAS.setdefault(game, Camera(game.options.size))

    def draw(self, frame: Frame, snapshot: SwarmSnapshot) -> None:
        canvas = frame.canvas
        camera = self.grid
        steer(frame, snapshot)
        # The snapshot's clock runs on until the next snapshot, so that the bars move smoothly.
        running = snapshot.status == "running" and not snapshot.paused
        clock = snapshot.clock + (max(0.0, frame.now - snapshot.at) if running else 0.0)
        room = canvas.inside(canvas.area, 10)
        panel = Rect(room.right - canvas.px(PANEL_WIDTH), room.top, canvas.px(PANEL_WIDTH), room.height)
        room.width -= panel.width + canvas.px(10)
        draw_stages(canvas, canvas.cut_top(room, 26), snapshot, clock, self._game.options)
        camera.aim(canvas, room, followed(snapshot, frame.now))
        worths = snapshot.worths()
        biggest = _biggest(snapshot, worths)
        self._draw_field(frame, snapshot, worths, biggest, clock)
        marks = [(piece.cell, worths.get(piece.name, 1)) for piece in biggest]
        draw_panel(frame, panel, snapshot, clock, camera, marks, self._game.options)
        self.spots = camera.spots
        with canvas.clipped(camera.rect):
            draw_own(frame, self._game, snapshot, camera.spots, camera.cell_rect)
        if snapshot.status != "running":
            self._draw_end(frame, snapshot)
        elif snapshot.paused:
            frame.paused_veil(camera.rect)
        else:
            self._draw_banner(frame, snapshot, clock)

    def look_around(self, controls: Controls) -> None:
        self.grid.take_zoom_key(controls)

    def sounds(self, before: SwarmSnapshot, after: SwarmSnapshot) -> Iterator[Sound]:
        yield from super().sounds(before, after)
        for catch in (each for each in after.catches if each.at > before.at):
            yield "cleared" if catch.worth >= rules.GIANT else "combo" if catch.worth >= rules.RANKS[2] else "meal"
        if after.bitten_at not in (None, before.bitten_at):
            yield "hit"
        if after.stage > before.stage:
            yield "alarm"

    def layers(self, snapshot: SwarmSnapshot) -> Layers:
        return {layer: 1.0 for layer, stage in ENTRANCES.items() if snapshot.stage >= stage}

    def culprit(self, snapshot: SwarmSnapshot) -> Culprit | None:
        if (death := snapshot.death) is None:
            return None
        giant = snapshot.worths().get(death.eater, 1) >= rules.GIANT
        caption = lost_bot(snapshot) or ("A giant ate you" if giant else "The swarm ate you")
        return Culprit(death.eater, caption, death.victim)

    def _draw_field(
        self, frame: Frame, snapshot: SwarmSnapshot, worths: Mapping[str, int], biggest: Sequence[Piece], clock: float
    ) -> None:
        canvas = frame.canvas
        camera = self.grid
        with canvas.clipped(camera.rect):
            camera.draw_ground(canvas, _FLOORS[snapshot.stage - 1])
            self._draw_catches(frame, snapshot)  # under the pieces, so that they hide no danger
            draw_crowd(frame, camera, snapshot, worths, partial(self._mood, snapshot, worths, clock))
            for piece in biggest[:POINTED_TO]:
                if piece.name not in camera.spots:
                    self._point_to(canvas, piece, worths.get(piece.name, 1))
            if snapshot.bitten_at is not None:
                along = frame.progress(snapshot.bitten_at, CATCH_SECONDS)
                camera.ring(
                    canvas, camera.cell_rect(snapshot.focus).center, 1 + 5 * ease_out(along), theme.RED, 1 - along
                )
        if (hurt := snapshot.death.at if snapshot.death else snapshot.bitten_at) is not None:
            canvas.shake(camera.rect, 9, frame.progress(hurt, 0.45))
        for catch in snapshot.catches[-1:]:
            canvas.shake(camera.rect, 6 * (catch.worth >= rules.GIANT), frame.progress(catch.at, 0.3))

    def _mood(self, snapshot: SwarmSnapshot, worths: Mapping[str, int], clock: float, piece: Piece) -> Mood | None:
        if snapshot.status != "running":
            return (
                "pleased" if piece.name == PLAYER or (snapshot.death and piece.name == snapshot.death.eater) else None
            )
        if piece.name == PLAYER:
            return None
        if clock < snapshot.daze_ends:
            return "asleep"
        steps = distance(piece.cell, snapshot.focus, self.grid.size)
        return "fierce" if rules.hunts(snapshot.stage, worths.get(piece.name, 1), steps) else None

    def _draw_catches(self, frame: Frame, snapshot: SwarmSnapshot) -> None:
        canvas = frame.canvas
        camera = self.grid
        for catch in snapshot.catches:
            if (along := frame.progress(catch.at, CATCH_SECONDS)) >= 1:
                continue
            x, y = camera.cell_rect(catch.cell).center
            rank = rules.rank(catch.worth)
            camera.pop(canvas, catch.cell, theme.YELLOW, frame.progress(catch.at, POP_SECONDS))
            if rank > 2:
                camera.ring(canvas, (x, y), 1 + rank * ease_out(along), hue(catch.worth), 1 - along)
            words = lettering(f"+{catch.points:,}", canvas.px(16 + 3 * rank), theme.YELLOW if rank > 2 else theme.TEXT)
            spot = canvas.put(words, (x, y - camera.side * (1 + 1.2 * ease_out(along))), alpha=2 - 2 * along)
            if catch.worth >= rules.GIANT:
                canvas.put(heart(True, canvas.px(24)), spot.midright, "midleft", 2 - 2 * along)

    def _point_to(self, canvas: Canvas, piece: Piece, worth: int) -> None:
        """A chip at the edge of the view, on the line to an enemy that is out of it."""
        across, down = self.grid.away(piece.cell)
        edge = canvas.inside(self.grid.rect, 32)
        beyond = max(abs(across) / edge.width, abs(down) / edge.height, 1e-9)
        x = edge.centerx + across / beyond / 2
        y = edge.centery + down / beyond / 2
        degrees = round(math.degrees(math.atan2(down, across)) / 10) * 10
        colour = hue(worth)
        chip = (
            f'<path d="M66 26 98 50 66 74z" fill="{colour}" transform="rotate({degrees} 50 50)"/>'
            f'<circle cx="50" cy="50" r="27" fill="#0d1126" stroke="{colour}" stroke-width="5"/>'
        )
        canvas.put(shape(chip, canvas.square(58)), (x, y))
        canvas.text(str(worth), (x, y), 15 if worth < 100 else 12, colour, "center")

    def _draw_banner(self, frame: Frame, snapshot: SwarmSnapshot, clock: float) -> None:
        """Well away from the player, since play goes on under it."""
        stage = rules.STAGES[snapshot.stage - 1]
        if clock < snapshot.daze_ends:
            left = 1.0
            colour = theme.RED
            heading = "Bitten!"
            detail = "This is your last life" if snapshot.lives == 1 else f"{snapshot.lives} lives left"
        else:
            left = 1 - (clock - snapshot.stage_began) / BANNER_SECONDS
            colour = STAGE_HUES[snapshot.stage - 1]
            heading = stage.name
            detail = stage.news
        if left > 0:
            canvas = frame.canvas
            alpha = 1.0 if frame.reduced_motion else 4 * left
            plate = Rect((0, 0), (canvas.px(340), canvas.px(82)))
            plate.midtop = (self.grid.rect.centerx, self.grid.rect.top + canvas.px(8))
            ground = shape(
                '<rect width="340" height="82" rx="16" fill="#0d1126" opacity="0.75"/>', plate.size, (340, 82)
            )
            canvas.put(ground, plate.center, alpha=alpha)
            canvas.put(
                lettering(heading, canvas.px(38), colour), (plate.centerx, plate.top + canvas.px(28)), alpha=alpha
            )
            canvas.put(
                lettering(detail, canvas.px(18), theme.TEXT), (plate.centerx, plate.top + canvas.px(62)), alpha=alpha
            )

    def _draw_end(self, frame: Frame, snapshot: SwarmSnapshot) -> None:
        culprit = self.culprit(snapshot)
        ended = snapshot.death.at if snapshot.death else snapshot.won_at or 0.0
        if snapshot.death is not None:
            self.grid.draw_death(frame.canvas, snapshot.death)
        else:
            confetti(frame, self.grid.rect, ended)
        if frame.ledger is None:
            return
        if frame.now - ended < END_SECONDS:
            frame.controls.key((*ENTER, "r"), frame.again)
            frame.controls.key(tuple(ARROWS), lambda: None)  # a late step must not move the focus
        else:
            self.spots = {}
            facts = [
                ("Biggest catch", f"{snapshot.biggest_catch:,}"),
                ("Best combo", f"x{max(1, snapshot.best_combo)}"),
            ]
            heading = "You ate the swarm!" if culprit is None else culprit.caption
            unit = f"points with {snapshot.bonus:,} for the lives left" if snapshot.bonus else "points"
            run = self._game.run_so_far(snapshot)
            draw_run(frame, frame.ledger, run, heading, unit, facts, ended + END_SECONDS, part="Stage")
        frame.controls.no_steering()
