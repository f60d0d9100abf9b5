"""The race lab's pictures, for screenshots.py."""

from collections.abc import Callable

from frenzy_actors.debugger.solving import shortest_win
from frenzy_actors.lab.course import our_course
from frenzy_actors.ui.desk import Desk
from frenzy_actors.ui.lab.contents import Contents
from frenzy_actors.ui.scenes.catalogue import SCENES


def draw_lab(desk: Desk, save: Callable[[Desk, str], None]) -> None:
    contents, puzzles = Contents(desk, SCENES), our_course().puzzles
    for name, stars in zip(puzzles, (3, 3, 2, 3, 1, 3), strict=False):
        desk.saves.offer_score(f"lab/{name}", stars)
    contents.chosen = puzzles["late-spawn"]
    contents.draw()
    save(desk, "lab.png")
    for name, moves, picture in (("lost-update", 5, "lab-puzzle.png"), ("serving-hatch", 7, "lab-threads.png")):
        page = contents.page_of(puzzles[name])
        page.introducing = page.view.glides = False
        for move in (shortest_win(page.puzzle.driver()) or [])[:moves]:
            page.deliver(next(each for each in page.history.picture.offered if each.name == move.name))
        page.draw()
        save(desk, picture)
