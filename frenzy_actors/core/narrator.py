"""Listens to a failing run as it is played once more, and takes down what its story needs."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from linecache import getline
from textwrap import dedent

from msgspec.structs import replace

from .choice import Step
from .errors import recordable
from .failure import RunFailure
from .inspection import Observer
from .source import Source
from .stacks import SourceLocation, short_path
from .story import Excerpt, Story, StoryStep
from .text.masking import Mask

#: Of a longer function, a story keeps the lines around those that matter.
MOST_SOURCE_LINES, LONGEST_SOURCE_LINE = 40, 300


class Narrator(Observer, ABC):
    #: Whether it looks at a thread's variables. Python may then keep their objects for longer, which can change a run.
    looks_at_frames = True
    mask: Mask

    @abstractmethod
    def story(self, raced: Collection[Step] = ()) -> Story:
        """The steps that are worth telling, which those that raced always are."""

    @abstractmethod
    def tell(self, step: Step, story: Story) -> StoryStep:
        """One step of this run. Its source is added to the story, which may be another run's."""

    def phrase(self, step: Step) -> str:
        """A noun phrase that fits "... overtook ..."."""
        return str(step)


def cite(story: Story, told: StoryStep, source: Source | None) -> StoryStep:
    """Give a step its source."""
    if source is not None:
        middle = max(source.marked, default=source.first) - source.first
        start = max(0, min(middle - MOST_SOURCE_LINES // 2, len(source.lines) - MOST_SOURCE_LINES))
        start -= start % 10 * (middle - start < MOST_SOURCE_LINES - 10)  # so that nearby steps share an excerpt
        lines = tuple(recordable(each, LONGEST_SOURCE_LINE) for each in source.lines[start : start + MOST_SOURCE_LINES])
        excerpt = Excerpt(source.title.rpartition("<locals>.")[2], recordable(source.file), source.first + start, lines)
        if excerpt not in story.sources:
            story.sources.append(excerpt)
        told.source = story.sources.index(excerpt)
        told.marked = sorted(source.marked)
    return told


def cite_site(story: Story, told: StoryStep, site: SourceLocation | None) -> StoryStep:
    """For a place of which only the file and the line are known."""
    if site is None:
        return told
    first = max(1, site.line - 6)
    lines = dedent("".join(getline(site.file, number) for number in range(first, site.line + 1))).splitlines()
    told.site = recordable(str(site))
    return cite(story, told, Source(site.function, short_path(site.file), first, lines, [site.line]) if lines else None)


def scrub_sources(story: Story, mask: Mask) -> None:
    """A secret may stand in the code itself."""
    story.sources = [
        replace(each, lines=tuple(mask.scrub(line, is_source=True) for line in each.lines)) for each in story.sources
    ]


def tell_ends(story: Story, failure: RunFailure | None) -> None:
    """Add where a failure left its threads."""
    if failure is None:
        return
    for each in failure.waits:
        text = "is still going" if each.waits_for is None else f"waits for {each.waits_for}"
        text += f". {each.remark}" if each.remark else ""
        waits_for = each.waits_for and recordable(each.waits_for)
        told = StoryStep(thread=each.actor, text=recordable(text), waits_for=waits_for, on=each.on)
        story.ends.append(cite_site(story, told, each.site))
    if failure.actor is not None and failure.exception is not None and failure.sites:
        text = f"raises {failure.reason}" + ("" if failure.assertion is None else f": {failure.assertion}")
        told = StoryStep(thread=failure.actor, text=recordable(text), raised=True)
        story.ends.append(cite_site(story, told, failure.sites[-1]))
