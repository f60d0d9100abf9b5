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
from .shrink import Shrinker
from .verdict import counted, describe_races

MOST_OVERTAKINGS = 3
IN_ORDER = "It needs no unusual order: it fails with every step in the order in which it arose."


def narrate(engine: Engine[Any], shrunk: Shrunk, budget: Budget) -> tuple[Run[Any], Story]:
    """The run as it went this time, which a program that is not deterministic may have changed, and its story."""
    has_mishaps = any(step.is_of_a_loop and (step.held or step.fault) for step in shrunk.run.steps)
    is_one_order = len({step.actor for step in shrunk.run.steps}) == 1 and any(
        each.is_of_a_loop for each in shrunk.run.steps
    )
    is_explained = is_one_order or (has_mishaps and not shrunk.overtakings)
    shrunk, found = (shrunk, Blame()) if is_explained else _clearest(engine, shrunk, budget)
    names = [name for each in found.reversals for name in (each.first, each.second) if name is not None]
    overtaking = {step.name for pair in list(shrunk.overtakings)[-MOST_OVERTAKINGS:] for step in pair}
    run, narrator, steps = _listen(engine, shrunk.run, names or overtaking)
    story = narrator.story([steps[name] for name in names if name in steps])
    story.data_races = describe_races(sorted(run.races))
    tell_ends(story, run.failure)
    story.order = [IN_ORDER] if not (shrunk.overtakings or has_mishaps) and engine.remarks_on_fifo else []
    if story.mishaps and not shrunk.overtakings and engine.play(run.case, Fifo()).law is None:
        story.mishaps[-1] += f" Without {'that' if len(story.mishaps) == 1 else 'these'}, the run passes."
    if found.reversals:
        _tell_races(engine, shrunk, found, narrator, steps, story)
    else:
        story.order += _without_a_race(shrunk, found, narrator, steps)
    scrub_sources(story, narrator.mask)
    return run, story


def narrate_loop(engine: Engine[Any], run: Run[Any]) -> Story:
    """The source and values of a livelock. It has no race to find, since no one run shows that it fails."""
    narrator = _listen(engine, run, ())[1]
    story = narrator.story()
    scrub_sources(story, narrator.mask)
    return story


def _clearest(engine: Engine[Any], shrunk: Shrunk, budget: Budget) -> tuple[Shrunk, Blame]:
    """A run in which one fault strikes several times has no one race to blame, so another is told if that has."""
    found = blame(engine, shrunk, budget)
    spots = {step.name: step.spot for step in shrunk.run.steps}
    is_clear = found.is_exact and len({spots[each.first] for each in found.reversals}) == len(found.reversals)
    if is_clear or budget.is_spent:
        return shrunk, found
    if (simpler := Shrinker(engine, engine.detailed(shrunk.run), budget).in_turns()) is None:
        return shrunk, found
    again = blame(engine, simpler, budget)
    return (simpler, again) if again.is_exact or (again.reversals and not found.is_exact) else (shrunk, found)


def _tell_races(
    engine: Engine[Any],
    shrunk: Shrunk,
    found: Blame,
    narrator: Narrator,
    steps: dict[str, Step],
    story: Story,
) -> None:
    told = {each.step: each for each in story.steps}
    verb = "overtook" if shrunk.overtakings else "came before"
    races = []
    for first, second, run, ahead, _ in found.reversals:
        is_taken = second in steps
        others, other_steps = (narrator, steps) if is_taken else _listen(engine, run, [ahead.name])[1:]
        beaten = other_steps.get(second if second is not None and is_taken else ahead.name)
        if first not in steps or beaten is None:
            return
        early = narrator.tell(steps[first], story)
        late = others.tell(beaten, story)
        if not is_taken:
            late.step = late.n = late.sends = 0
            late.delivers = False
        words = f"{narrator.phrase(steps[first])} {verb} {others.phrase(beaten)}"
        races.append(((told.get(early.step, early), told.get(late.step, late)), printable(words)))
    (story.race, words), *rest = sorted(races, key=lambda race: race[0][0].step)
    if rest:
        story.second_race, more = rest[0]
        story.order.append(f"The race: {words}.")
        which = "both" if found.needs_both else "either"
        story.order.append(f"A second race: {more}. With {which} played the other way round, the run passes.")
    else:
        story.order.append(f"The race: {words}. Played the other way round, the run passes.")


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
