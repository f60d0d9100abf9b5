"""Plays a shrunk failure once more, to tell it with the race that is to blame."""

from collections.abc import Collection
from typing import Any

from ..core.choice import Step
from ..core.choosers import Fifo, Repeat, choices_of
from ..core.engine import Engine, Run
from ..core.errors import printable
from ..core.narrator import Narrator, scrub_sources, tell_ends
from ..core.story import MOST_STEPS, Story, distances
from .blame import Blame, blame
from .budget import Budget
from .departures import Shrunk
from .verdict import counted

MOST_OVERTAKINGS = 3
IN_ORDER = "It needs no unusual order: it fails with every step in the order in which it arose."


def narrate(engine: Engine[Any], shrunk: Shrunk, budget: Budget) -> tuple[Run[Any], Story]:
    """The run as it went this time, which a program that is not deterministic may have changed, and its story."""
    has_mishaps = any(step.is_of_a_loop and (step.held or step.fault) for step in shrunk.run.steps)
    is_one_order = len({step.actor for step in shrunk.run.steps}) == 1 and any(
        each.is_of_a_loop for each in shrunk.run.steps
    )
    is_explained = is_one_order or (has_mishaps and not shrunk.overtakings)
    found = Blame(None, None, 0, True) if is_explained else blame(engine, shrunk, budget)
    overtaking = {step.name for pair in list(shrunk.overtakings)[-MOST_OVERTAKINGS:] for step in pair}
    run, narrator, steps = _listen(engine, shrunk.run, found.race or overtaking)
    story = narrator.story([steps[name] for name in found.race or () if name in steps])
    tell_ends(story, run.failure)
    story.order = [IN_ORDER] if not (shrunk.overtakings or has_mishaps) and engine.remarks_on_fifo else []
    if story.mishaps and not shrunk.overtakings and engine.play(run.case, Fifo()).law is None:
        story.mishaps[-1] += f" Without {'that' if len(story.mishaps) == 1 else 'these'}, the run passes."
    if found.race is None or found.reversed is None:
        story.order += _without_a_race(shrunk, found, narrator, steps)
    else:
        _tell_race(engine, shrunk, found.race, found.reversed, narrator, steps, story)
    scrub_sources(story, narrator.mask)
    return run, story


def narrate_loop(engine: Engine[Any], run: Run[Any]) -> Story:
    """The source and values of a livelock. It has no race to find, since no one run shows that it fails."""
    narrator = _listen(engine, run, ())[1]
    story = narrator.story()
    scrub_sources(story, narrator.mask)
    return story


def _tell_race(
    engine: Engine[Any],
    shrunk: Shrunk,
    names: tuple[str, str],
    reversed_run: Run[Any],
    narrator: Narrator,
    steps: dict[str, Step],
    story: Story,
) -> None:
    first, second = names
    others, other_steps = (narrator, steps) if second in steps else _listen(engine, reversed_run, [second])[1:]
    if first in steps and second in other_steps:
        told = {each.step: each for each in story.steps}
        early = narrator.tell(steps[first], story)
        late = others.tell(other_steps[second], story)
        if second not in steps:
            late.step = late.n = late.sends = 0
            late.delivers = False
        story.race = told.get(early.step, early), told.get(late.step, late)
        verb = "overtook" if shrunk.overtakings else "came before"
        race = f"{narrator.phrase(steps[first])} {verb} {others.phrase(other_steps[second])}"
        story.order.append(printable(f"The race: {race}. Played the other way round, the run passes."))


def _listen(engine: Engine[Any], run: Run[Any], names: Collection[str]) -> tuple[Run[Any], Narrator, dict[str, Step]]:
    vital = [place for place, step in enumerate(run.steps) if step.name in names or step.held or step.fault]
    far = distances([step.actor for step in run.steps], vital)
    wanted = {place + 1 for place in sorted(range(len(far)), key=far.__getitem__)[: max(MOST_STEPS, len(vital))]}
    for looks in (True, False):
        narrator = engine.narrator(wanted)
        choices = choices_of(run.steps)
        narrator.looks_at_frames = looks
        again = engine.play(run.case, Repeat(choices), [narrator])
        if (again.law, choices_of(again.steps)) == (run.law, choices):
            break
    return again, narrator, {step.name: step for step in again.steps}


def _without_a_race(shrunk: Shrunk, found: Blame, narrator: Narrator, steps: dict[str, Step]) -> list[str]:
    if not shrunk.overtakings:
        return []
    place = {step: number for number, step in enumerate(shrunk.run.steps)}
    overtaken: dict[Step, list[str]] = {}
    for fast, slow in sorted(shrunk.overtakings, key=lambda pair: place[pair[0]]):
        overtaken.setdefault(fast, []).append(narrator.phrase(steps.get(slow.name, slow)))
    more = "" if found.is_thorough else ", and there was no time for more"
    lines = [f"No one race was found to blame: {counted(found.tried, 'reversal')} of two steps did not help{more}."]
    if (hidden := len(overtaken) - MOST_OVERTAKINGS) > 0:
        lines.append(f"  ... {counted(hidden, 'earlier overtaking')} ...")
    for fast, slow_ones in list(overtaken.items())[-MOST_OVERTAKINGS:]:
        others = f", and {len(slow_ones) - 3:,} more" if len(slow_ones) > 3 else ""
        phrase = narrator.phrase(steps.get(fast.name, fast))
        lines.append(printable(f"Out of order: {phrase} overtook {' and '.join(slow_ones[:3])}{others}."))
    return lines
