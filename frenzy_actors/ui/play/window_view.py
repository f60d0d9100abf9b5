"""The view actor in a window: a game's scene, with the foot bar and the dialogs that every game has.

The game is paused for as long as anything covers it: a dialog, a question, a replay, time running
backward, or the count before a rewound run goes on.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from pygame import Rect

from ...actors.schedulers.checkpoints import Checkpoint, CheckpointedScheduler
from ...actors.schedulers.live import RealTime
from ...core.errors import BadInput
from ...games.kit.arcade import Arcade
from ...games.kit.board import BoardSnapshot, Pause, Restart, Resume
from ...games.kit.records import Footage
from ...games.reel import Recent, RecordedReel, Reel, Rewind
from ..desk import Desk
from ..kit import theme
from ..kit.canvas import Canvas
from ..kit.widgets import Controls
from ..replay import backward
from ..replay.backward import Backward
from ..replay.playback import Playback
from ..scenes.kit.scene import FOOT_HEIGHT, AnyScene, Frame
from ..store.ledger import Ledger
from ..store.library import Recording
from . import overlays
from .foot import Foot
from .inspector import WIDTH, Inspector
from .pace import PaceWatch
from .view import View

Dialog = Literal["pause", "help", "settings"]

COUNT_FROM = 3
COUNT_SECONDS = 0.6
NOT_RECORDED = "This run is not being recorded"
LOST = ("over", "lost")


class WindowView(View):
    def __init__(
        self,
        game: Arcade,
        scheduler: RealTime,
        scene: AnyScene,
        desk: Desk,
        *,
        sets_records: bool,
        on_flip: Callable[[float], None] = lambda snapshot_at: None,
    ) -> None:
        super().__init__(game, scheduler, Ledger(game, desk.saves, ranked=sets_records))
        self.look_seconds = scene.look_seconds
        #: What the player has left for, unless it was to quit.
        self.wants_menu = False
        self.again: tuple[Arcade, int] | None = None
        self.next_game: Arcade | Rewind | None = None
        #: Whether playing again must stay in this run, since a trace or a summary of all of it was asked for.
        self.stays = True
        self.controls = Controls()
        self.inspector: Inspector | None = None
        self.playback: Playback | None = None
        self.backward: Backward | None = None
        self.game = game
        self.seed = scheduler.seed
        self.recent = Recent()
        self.recording: Recording | None = None
        self.rewound = False
        self._scene = scene
        self._desk = desk
        self._on_flip = on_flip
        self._pace = PaceWatch(scheduler)
        self._dialogs: list[Dialog] = []
        self._paused_for_dialog = False
        #: Whether the game after a rewound one is ranked again. Not in a campaign, which builds on what was won.
        self._ranks_again = False
        self._told_of_recording = False
        self._drawn: tuple[BoardSnapshot | None, str | None] = (None, None)
        self._animate_until = 0.0
        self._count_until = 0.0
        self._presented = 0.0
        desk.show(game.title)
        desk.play_music(game.name if scene.playable else None)  # now, since making the tune takes a moment

    def keep_in(self, recording: Recording | None) -> None:
        self.recording = recording
        self.ledger.file = recording.path.name if recording else None

    def take_over_from(self, before: "WindowView") -> None:
        """Go on with what the view of the run that was rewound had on show, and with its way further back."""
        self._scene = before._scene
        self.controls.pointer = before.controls.pointer
        self._ranks_again = (before.ledger.ranked or before._ranks_again) and self._game.campaign is None
        self.recent = before.recent
        self.recent.forget_after(self._scheduler.now())
        if before.inspector is not None:
            self.inspector = Inspector(self._scheduler)
            self.inspector.flying = before.inspector.flying

    def count_in(self, snapshot: BoardSnapshot, count: int = COUNT_FROM) -> None:
        """Begin a rewound run: stand still at this picture for the count, and then go on."""
        self.snapshot = snapshot
        if not self.recent.snapshots:
            self.recent.add(snapshot)
        self.rewound = True
        self._paused_for_dialog = True
        self._count_until = self._scheduler.now() + count * COUNT_SECONDS
        if count:
            self.forward(Pause())

    def checkpoints_until(self, moment: float) -> list[Checkpoint]:
        scheduler = self._scheduler
        return scheduler.checkpoints_until(moment) if isinstance(scheduler, CheckpointedScheduler) else []

    @property
    def caption(self) -> str | None:
        """How the run stands, for the list of kept runs."""
        if self.snapshot is None:
            return None
        return self._game.caption(self.snapshot) + (" (rewound)" if self.rewound else "")

    def receive(self, message: BoardSnapshot) -> None:
        before = self.snapshot
        super().receive(message)
        if not self._scene.playable:
            return
        if before is not None:
            self._pace.lose(self._scene.time_lost(before, message))
            if self._ranks_again and before.status != "running" == message.status:
                self.ledger.ranked = True
                self.rewound = False
        self.recent.add(message)

    def present(self) -> None:
        window = self._desk.window
        snapshot = self.snapshot
        now = self._scheduler.now()
        seconds = now - self._presented
        self._presented = now
        if self.playback is not None:
            self._present_playback(self.playback, seconds)
        elif self.backward is not None:
            self._present_backward(self.backward, seconds)
        # Events wait until the first frame has declared the controls that they are meant for.
        elif snapshot is not None:
            had_input = self._drawn[0] is not None and window.poll(self.controls, partial(self._after_key, snapshot))
            if self.backward is None:
                self._present_game(snapshot, now, had_input)
            else:
                self._present_backward(self.backward, 0.0)
        if window.closed:
            self.leave()
        self._pause_for_dialog()

    def rest(self) -> None:
        if isinstance(self._scheduler, CheckpointedScheduler) and self.next_game is None:
            self._scheduler.checkpoint_if_due(lambda: self.recording.mark() if self.recording else None)
        self._desk.window.wait_for_frame(self._scheduler.reserve_cpu_after)

    def _after_key(self, snapshot: BoardSnapshot) -> None:
        """In a dialog, each of several quick keys must see what the last one did."""
        if (self._dialogs or self._paused_for_dialog) and self.backward is None:
            self._pause_for_dialog()
            self.draw(snapshot, self._scheduler.now(), None)

    def _present_playback(self, playback: Playback, seconds: float) -> None:
        playback.frame(seconds)
        if playback.rewind is not None:
            self._switch(playback.rewind)
        elif playback.has_left:
            self.playback = None
            self._animate_until = math.inf

    def _present_backward(self, going: Backward, seconds: float) -> None:
        window = self._desk.window
        window.poll(self.controls)
        if not self.controls.held.is_down(going.key):
            if going.is_meant:
                self._switch(Rewind(self._game, None, going.moment_to_play_from))
            else:
                self.backward = None
                self._animate_until = math.inf
                self.controls.refuse(self._how_to_rewind)
            return
        self._desk.speaker.hush_music()
        self._desk.play_sounds(going.advance(seconds))
        frame = replace(
            self._frame(going.snapshot, going.moment), controls=Controls(inert=True), live=False, ledger=None
        )
        window.surface.fill(theme.BACKGROUND)
        self._scene.draw(frame, going.snapshot)
        self._draw_inspector(frame)
        going.draw(frame, ranked=self.ledger.ranked)
        window.flip()
        self._on_flip(going.moment)

    def _present_game(self, snapshot: BoardSnapshot, now: float, had_input: bool) -> None:
        window = self._desk.window
        scene = self._scene
        before, notice_before = self._drawn
        if window.minimized and scene.under_way(snapshot) and not (self._dialogs or snapshot.paused):
            self._open("pause")
        audible = scene.playable and snapshot.status == "running" and not window.minimized
        self._desk.play_music(self._game.name if audible else None, scene.layers(snapshot))
        if self.recording is not None and self.recording.stopped and not self._told_of_recording:
            self._told_of_recording = True
            self.controls.refuse("The recording of this run has stopped. Play goes on.")
        self._pace.sample(now)
        notice = self.controls.refusal or self.notice or self._pace.warning
        returned = self._animate_until == math.inf
        if snapshot is not before or returned:
            self._animate_until = max(now + scene.linger_seconds, self._count_until + COUNT_SECONDS)
        if before is not None and snapshot is not before and scene.playable:
            self._desk.play_sounds(scene.sounds(before, snapshot))
        if had_input or now < self._animate_until or notice != notice_before or self.inspector:
            covered = returned or self.inspector or self._is_covered or self._paused_for_dialog
            plain = not (had_input or notice != notice_before or covered)
            if not (plain and scene.touch_up(self._frame(snapshot, now), snapshot)):
                self.draw(snapshot, now, notice)
            window.flip()
            self._on_flip(snapshot.at)
            self._drawn = (snapshot, notice)

    def draw(self, snapshot: BoardSnapshot, now: float, notice: str | None) -> None:
        frame = self._frame(snapshot, now)
        scene = self._scene
        controls = self.controls
        canvas = frame.canvas
        surface = frame.canvas.surface
        whole = Canvas(surface, surface.get_rect(), (scene.design[0], scene.design[1] + FOOT_HEIGHT))
        surface.fill(theme.BACKGROUND)
        controls.clear()
        if scene.playable:
            controls.key(("escape",), partial(self._open, "pause"))
            controls.key(("t",), partial(self._watch, None))
            controls.key(("b",), self._look_back)
            controls.key(("o",), partial(self._open, "settings"))
        scene.draw(frame, snapshot)
        if scene.playable:  # after the scene, whose cards put all other keys out of reach
            controls.key(backward.KEYS, self._turn_back)
        if (snapshot.paused and not self._is_covered) or self.inspector is not None:
            scene.name_piece(canvas, controls.pointer)
        foot = Foot(replace(frame, canvas=whole), canvas.area.height)
        foot.draw_buttons(self._desk, scene, self._inspect, bool(self.inspector), partial(self._open, "help"))
        self._draw_inspector(frame)
        if notice is None and snapshot.status in LOST:
            foot.draw_offer(self._how_to_rewind)
        elif notice is None:
            hint = f"{scene.hint} {self._how_to_rewind}." if scene.playable else scene.hint
            foot.draw_hint(hint if snapshot.status == "running" else "", rewound=self.rewound)
        self._draw_dialog(replace(frame, canvas=whole), canvas)
        self._desk.setting_keys(controls)
        controls.draw_question(whole, surface.get_rect())
        if notice is not None:
            foot.draw_notice(notice)

    def _draw_inspector(self, frame: Frame) -> None:
        if self.inspector is not None:
            surface = frame.canvas.surface
            game = frame.canvas.area
            dock = Rect(game.topright, (surface.width - game.width, game.height))
            self.inspector.draw(Canvas(surface, surface.get_rect()), frame.controls, dock, self._scene.spots)

    def _draw_dialog(self, frame: Frame, over_the_game: Canvas) -> None:
        settings = partial(self._open, "settings")
        help_ = partial(self._open, "help")
        match self._dialogs[-1:]:
            case ["pause"]:
                heading = "Paused" if frame.under_way else self._game.title
                restart = self._restart if self._scene.restarts else None
                overlays.draw_pause_menu(frame, heading, self._close, settings, help_, restart)
            case ["help"]:
                overlays.draw_help(frame, self._scene, self._game.title, self._close, settings)
            case ["settings"]:
                overlays.draw_settings(frame.canvas, self.controls, self._desk, self._close)
            case _ if frame.now < self._count_until:
                overlays.draw_countdown(over_the_game, math.ceil((self._count_until - frame.now) / COUNT_SECONDS))

    def _frame(self, snapshot: BoardSnapshot, now: float) -> Frame:
        surface = self._desk.window.surface
        scene = self._scene
        saves = self._desk.saves
        design = (scene.design[0], scene.design[1] + FOOT_HEIGHT)
        canvas = Canvas(surface, surface.get_rect(), design)
        canvas.area.height -= canvas.px(FOOT_HEIGHT)
        if self.inspector is not None:
            canvas.area.width -= Canvas(surface, surface.get_rect()).px(WIDTH)
            canvas = Canvas(surface, canvas.area, scene.design)
        return Frame(
            canvas,
            self.controls,
            now,
            self._scheduler.seed,
            send=self.forward,
            quit=self.leave,
            best=saves.best(self._game.score_key),
            reduced_motion=saves.settings.reduced_motion,
            switch=self._switch,
            ledger=self.ledger,
            under_way=scene.under_way(snapshot),
            covered=self._is_covered or self._paused_for_dialog,
            again=self._again,
            to_menu=self._to_menu,
            look_back=self._look_back,
            watch=self._watch,
            unwatchable=None if self._trace else NOT_RECORDED,
        )

    # Dialogs

    @property
    def _is_covered(self) -> bool:
        counting = self._scheduler.now() < self._count_until
        return bool(self._dialogs or self.controls.question or self.playback or self.backward or counting)

    def _open(self, dialog: Dialog) -> None:
        self._dialogs.append(dialog)
        self._pause_for_dialog()

    def _close(self) -> None:
        del self._dialogs[-1:]
        self._pause_for_dialog()

    def _pause_for_dialog(self) -> None:
        """Pause while the game is covered, and resume afterward unless the player had paused."""
        if self._is_covered and not self._paused_for_dialog and self.snapshot is not None and not self.snapshot.paused:
            self._paused_for_dialog = True
            self.forward(Pause())
        elif self._paused_for_dialog and not self._is_covered:
            self._paused_for_dialog = False
            self.forward(Resume())

    def _inspect(self) -> None:
        if self.inspector is not None:
            self.inspector.close()
        self.inspector = None if self.inspector else Inspector(self._scheduler)

    # Replays

    @property
    def _trace(self) -> Path | None:
        return None if self.recording is None or self.recording.stopped else self.recording.path

    @property
    def _how_to_rewind(self) -> str:
        return f"Hold {self.controls.cap(backward.KEYS[0])} to rewind"

    def _turn_back(self) -> None:
        checkpoints = self.checkpoints_until(math.inf)
        earliest = checkpoints[0].at if checkpoints else math.inf
        going = Backward(self.recent.snapshots, earliest, self._scheduler.now(), self.controls.held.latest)
        if going.length:
            self.backward = going
            self.controls.clear()
        else:
            self.controls.refuse("There is nothing to rewind yet")

    def _recent_reel(self) -> Reel:
        return Reel(self._game, self._scheduler.seed, self._trace, self.recent.snapshots)

    def _look_back(self) -> None:
        reel = self._recent_reel()
        if reel.endings and self.snapshot is not None and self.snapshot.status in LOST:
            self._show(Playback.of_the_loss(self._desk, reel))
        else:
            self.controls.refuse("Slow motion is for after a loss")

    def _watch(self, footage: Footage | None) -> None:
        path = self._trace if footage is None else self._desk.library.folder / footage.file
        try:
            if path is None or not path.exists():
                self.controls.refuse(NOT_RECORDED if footage is None else "That run is no longer kept")
            elif footage is None:
                self._show(
                    Playback.of_the_present(self._desk, self._recent_reel(), RecordedReel(path), self.ledger.since)
                )
            else:
                self._show(Playback(self._desk, RecordedReel(path), footage.since))
        except BadInput as error:
            self.controls.refuse(str(error))

    def _show(self, playback: Playback) -> None:
        self.playback = playback
        playback.controls.pointer = self.controls.pointer

    # Ways out

    def _again(self) -> None:
        self.again = None if self.stays else self._game.again(self._scheduler.seed)
        if self.again is None:
            self.forward(Restart())
        else:
            self.leave()

    def _restart(self) -> None:
        self._close()
        self._again()

    def _switch(self, game: Arcade | Rewind) -> None:
        self.next_game = game
        self.leave()

    def _to_menu(self) -> None:
        self.wants_menu = True
        self.leave()
