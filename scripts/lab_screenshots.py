"""The race lab's pictures, for screenshots.py."""

from collections.abc import Callable

from frenzy_actors.debugger.solving import shortest_win
from frenzy_actors.lab.puzzles import PUZZLES
from frenzy_actors.ui.desk import Desk
from frenzy_actors.ui.lab.contents import Contents
from frenzy_actors.ui.showcase import SCENES


def draw_lab(desk: Desk, save: Callable[[Desk, str], None]) -> None:
    contents = Contents(desk, SCENES)
    for name, stars in zip(PUZZLES, (3, 3, 2, 3, 1, 3), strict=False):
        desk.saves.offer_score(f"lab/{name}", stars)
    contents.chosen = PUZZLES["late-spawn"]
    contents.draw()
    save(desk, "lab.png")
    page = contents.page_of(PUZZLES["lost-update"])
    page.introducing = page.view.glides = False
    for move in (shortest_win(page.puzzle.driver()) or [])[:5]:
        page.deliver(next(each for each in page.attempt.picture.offered if each.name == move.name))
    page.draw()
    save(desk, "lab-puzzle.png")
