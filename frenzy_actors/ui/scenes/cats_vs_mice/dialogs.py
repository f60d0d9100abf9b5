"""What is laid over the kitchen: the start, the card that introduces a mouse, and the results."""

from functools import cache

from pygame import Rect

from ....games.cats_vs_mice import rules
from ....games.cats_vs_mice.endless import Endless
from ....games.cats_vs_mice.game import CatsVsMice
from ....games.cats_vs_mice.level import Options
from ....games.cats_vs_mice.level_file import built_in
from ....games.cats_vs_mice.messages import Begin, CatsSnapshot
from ...kit import theme
from ...kit.canvas import art
from ...kit.widgets import ENTER
from ...store.ledger import Ledger
from ..kit.results import as_time, award_stars, confetti, draw_run
from ..kit.scene import Frame

INTRODUCTION_BEATS = rules.beats(9)

_THREE_STARS = "Win with no vacuum used for three stars."
#: For each level that is built around one idea.
_IDEAS: dict[int | None, str] = {
    6: "A full purse, and no time: arm every row before you hire a chef.",
    7: "The mice come in long columns. Put everything in their row.",
    8: "Sporty mice alone, in teams that sweep down the rows and back.",
    9: "Bosses alone. A cat can hit one from the row beside it.",
}


@cache
def _met_before(number: int | None) -> frozenset[str]:
    """The kinds in the built-in levels before this one."""
    return frozenset(mouse.kind for earlier in range(1, number or 0) for mouse in built_in(earlier).level.mice)


def newcomer(options: Options, snapshot: CatsSnapshot) -> str | None:
    """The kind of mouse to introduce now. Those that arrive together take turns."""
    ends = 0
    for kind, beat in snapshot.met:
        if kind not in _met_before(options.number):
            ends = max(beat, ends) + INTRODUCTION_BEATS
            if snapshot.beat < ends:
                return kind
    return None


def draw_introduction(frame: Frame, wall: Rect, name: str) -> None:
    """On the kitchen's wall, where it hides no tile, so that play can go on."""
    canvas = frame.canvas
    kind = rules.MICE[name]
    card = Rect(0, 0, min(wall.width, canvas.px(620)), min(wall.height, canvas.px(62)))
    card.center = wall.center
    canvas.box(card, theme.PANEL, theme.YELLOW)
    picture = canvas.put(
        art(f"{name}-1", (card.height - canvas.px(4),) * 2), (card.left + canvas.px(10), card.centery), "midleft"
    )
    x = picture.right + canvas.px(12)
    upper = card.centery - canvas.px(10)
    lower = card.centery + canvas.px(11)
    canvas.text(f"New: {kind.title}", (x, upper), 18, theme.YELLOW)
    canvas.text(kind.advice, (x, lower), 15)
    crossing = round(rules.COLUMNS * rules.TILE / kind.speed * rules.BEAT_SECONDS)
    facts = f"{kind.hp:,} HP, crosses in {crossing} s, bites for {kind.bite}"
    canvas.text(facts, (card.right - canvas.px(14), upper), 14, theme.MUTED, "midright")


def draw_start(frame: Frame, over: Rect, game: CatsVsMice, how_to_play: str) -> None:
    canvas = frame.canvas
    options = game.options
    endless = isinstance(game, Endless)
    heading = f"Level {options.number}: {options.level.name}" if options.number else options.level.name
    room = frame.curtain(over, heading, theme.YELLOW, 366)
    kinds = rules.MICE if endless else dict.fromkeys(entry.kind for entry in options.level.mice)
    row = canvas.cut_top(room, 72)
    cast = ["chef", "single", *(f"{kind}-1" for kind in kinds)]
    canvas.in_a_row([art(name, (row.height,) * 2) for name in cast], row.center, row.height)
    canvas.paragraph(how_to_play, canvas.cut_top(room, 92), theme.BODY, theme.TEXT, centred=True)
    goal = "The waves never end. How many mice can you beat?" if endless else _IDEAS.get(options.number, _THREE_STARS)
    canvas.text(goal, canvas.cut_top(room, 24).center, theme.BODY, theme.YELLOW, "center")
    frame.go_button(room, "Start", frame.sends(Begin()))


def draw_results(frame: Frame, ledger: Ledger, game: CatsVsMice, snapshot: CatsSnapshot) -> None:
    if isinstance(game, Endless):
        facts = (("Cats left", str(len(snapshot.cats))), ("Seed", str(frame.seed)))
        run = game.run_so_far(snapshot)
        draw_run(frame, ledger, run, "The mice got the feast!", "mice beaten", facts, snapshot.beat_at)
        return
    canvas = frame.canvas
    controls = frame.controls
    number = game.options.number
    won = snapshot.status == "won"
    frame.take_controls()
    all_won = ledger.ranked and ledger.ratings.keys() >= set(range(1, rules.LEVELS + 1))
    heading = "The mice got the feast!" if not won else "Every level is won!" if all_won else "The feast is safe!"
    tone = theme.GREEN if won else theme.RED
    canvas.wash(canvas.area, theme.VEIL)
    if won:
        confetti(frame, canvas.area, snapshot.beat_at)
    room = canvas.dialog(canvas.area, 560, 464, tone)
    canvas.text(heading, canvas.cut_top(room, 44).center, theme.TITLE, tone, "center")
    row = canvas.cut_top(room, 84)
    unused = snapshot.unused_vacuums
    if won:
        award_stars(frame, row.inflate(0, -canvas.px(12)), rules.stars(len(unused)), snapshot.beat_at + 0.3)
    else:
        canvas.put(art("basic-bite", (row.height,) * 2), row.center)
    canvas.text(_verdict(ledger, snapshot), canvas.cut_top(room, 26).center, 17, theme.YELLOW, "center")
    for name, value in (
        ("Mice beaten", f"{snapshot.beaten} of {len(game.options.level.mice)}"),
        ("Time", as_time(snapshot.beat * rules.BEAT_SECONDS)),
        ("Cats left", str(len(snapshot.cats))),
        ("Vacuums unused", f"{len(unused)} of {rules.ROWS}"),
    ):
        line = canvas.cut_top(room, 32, gap=0).inflate(-canvas.px(80), 0)
        canvas.text(name, line.midleft, 17, theme.MUTED)
        canvas.text(value, line.midright, 17, anchor="midright")
    for index in range(rules.ROWS):
        at = (line.centerx + canvas.px(34) * (index - 0.9), line.centery)
        canvas.put(art("vacuum", canvas.square(34)), at, alpha=1 if index in unused else 0.18)
    buttons = canvas.cut_bottom(room, 46)
    frame.replay_buttons(canvas.cut_bottom(room, 36), lost=not won)
    if won and ledger.ranked and number and number < rules.LEVELS:
        onward, retry, leave = canvas.split(buttons, 1.6, 1.25, 1)
        following = CatsVsMice(built_in(number + 1))
        controls.button(
            canvas, onward, "Next level", lambda: frame.switch(following), (*ENTER, "n"), primary=True, size=18
        )
        controls.button(canvas, retry, "Play again", frame.again, ("r",))
    else:
        retry, leave = canvas.split(buttons, 2.85, 1)
        controls.button(canvas, retry, "Play again", frame.again, (*ENTER, "r"), primary=True, size=18)
    frame.menu_button(leave)


def _verdict(ledger: Ledger, snapshot: CatsSnapshot) -> str:
    if snapshot.status != "won":
        return "Hire chefs early, and keep 150 for a Sleepy Cat."
    if not ledger.ranked:
        return "Unranked: these stars are not kept."
    stars = rules.stars(len(snapshot.unused_vacuums))
    before = ledger.rating_before
    if before is not None and before.stars != stars:
        return "Your best yet!" if stars > before.stars else f"Your best is still {before.stars} stars."
    return (
        "Keep three vacuums for a second star.",
        "Keep every vacuum for the third star.",
        "Not one vacuum was needed!",
    )[stars - 1]
