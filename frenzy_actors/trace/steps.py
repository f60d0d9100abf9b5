"""The steps of a plain program's threads, which a trace holds beside its deliveries, and their telling as text."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec

from ..core.errors import printable
from ..core.record import Count, Line
from ..core.story import MOST_STEPS, Story, StoryStep
from .ending import ending_of
from .format import PLAIN
from .reader import Trace

#: A run of more steps is folded. If it has a race or an exception to show, only its last few steps are shown besides.
MOST_LINES, LAST_LINES = 24, 4
#: On each side of a race, this many of the thread's own steps are shown before the one that raced, and after it.
AROUND = 2


class _Schedule(msgspec.Struct):
    schedule: list[Count] = []
    threads: list[str] = []


def story_of(trace: Trace, deliveries: int) -> Story:
    """A trace that has been read to its end. With neither a story nor a delivery, its schedule says who went when."""
    story = trace.story()
    story.names = {**ending_of(trace).names, **story.names}
    if trace.header.mode == PLAIN and not story.steps and not deliveries:
        try:
            options = msgspec.convert(trace.header.options, _Schedule)
            threads = [options.threads[index] for index in options.schedule]
        except (msgspec.ValidationError, IndexError) as error:
            raise trace.damaged(f"its schedule: {error}") from None
        story.left_out = max(0, len(threads) - MOST_STEPS)
        numbered = enumerate(threads[story.left_out :], story.left_out + 1)
        story.steps = [StoryStep(thread=thread, text="takes a step", step=number) for number, thread in numbered]
    return story


def interleaved(lines: Iterable[Line], steps: Sequence[StoryStep]) -> Iterator[tuple[Line | None, StoryStep | None]]:
    """Deliveries and steps in the order of the run. A step that is a delivery comes with its line."""
    delivering = {told.n: told for told in steps if told.delivers}
    waiting = [told for told in reversed(steps) if not told.delivers]
    for line in lines:
        while waiting and waiting[-1].n < line.n:
            yield None, waiting.pop()
        yield line, delivering.get(line.n)
    yield from ((None, told) for told in reversed(waiting))


def step_row(story: Story, told: StoryStep) -> str:
    """A row for a step that is no delivery, under the heading of `trace show`."""
    name = story.name_of(told.thread)
    site = f"  ({told.site})" if told.site else ""
    return printable(f"{f's{told.step}':>7} {told.t:>10.4f}  {name:>12} {told.text}{site}")


def story_lines(story: Story) -> list[str]:
    """Any hold-ups, both sides of the race, what raised, and the last steps. The rest is folded."""
    steps = story.steps
    raced = {each.step for each in story.raced}
    shown = {each.step for each in steps if each.step in raced}
    for place, told in enumerate(steps):
        if told.mishap:
            shown.update(each.step for each in steps[max(0, place - 1) : place + 2 * AROUND + 1])
    for side in story.raced:
        own = [each.step for each in steps if each.thread == side.thread]
        shown.update([each for each in own if not side.step or each < side.step][-AROUND:])
        shown.update([each for each in own if side.step and each > side.step][:AROUND])
    raised = [each.step for each in steps if each.raised]
    shown.update([each for each in raised if each >= min(raced - {0}, default=0)][:2], raised[-2:])
    numbers = [each.step for each in steps]
    shown.update(numbers[-(LAST_LINES if shown and len(steps) > MOST_LINES else MOST_LINES) :])
    # A fold of one step saves nothing.
    shown.update([one for a, one, b in zip(numbers, numbers[1:], numbers[2:], strict=False) if {a, b} <= shown])
    lines = [*map(printable, story.mishaps), ""] if story.mishaps else []
    opening = len(lines)
    gaps = story.gaps()
    folded = 0
    for told in steps:
        folded += gaps.get(told.step, 0)
        if told.step not in shown:
            folded += 1
            continue
        if folded:
            lines.append(_fold(folded, "other" if len(lines) > opening else "earlier"))
        lines.append(_story_line(story, told, ">" if told.step in raced or told.mishap else " "))
        folded = 0
    return lines + [_story_line(story, side, ">") for side in story.raced if not side.step]


def _fold(count: int, which: str) -> str:
    return f"  ... {count:,} {which} step{'' if count == 1 else 's'} ..."


def _story_line(story: Story, told: StoryStep, mark: str) -> str:
    number = f"#{told.n}" if told.delivers else ""
    site = f"  ({told.site})" if told.site else ""
    text = told.text if told.step else f"{told.text}, but the run fails before that"
    return printable(f"{mark} {number:>5} {story.name_of(told.thread)} {text}{site}")
