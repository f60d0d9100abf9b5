"""What the first runs of a sample have shown of the threads: how often each is at each topic, and their order of locks.

The choosers in aimed.py go by that. It is taken only at runs that are played in turn and in this process, so that a
search does not depend on its workers.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from ..core.choice import MAIL, PAUSE, Step
from .lock_order import Cycle, cycles_in

MOST_CYCLES = 16


@dataclass(frozen=True)
class Census:
    #: For each topic that two threads have used, the most steps on it that each took in one run.
    counts: Mapping[Hashable, Mapping[str, int]] = field(default_factory=dict)
    #: The topics of the locks that a thread only tries, so that it matters when they are released.
    tried: frozenset[Hashable] = frozenset()
    #: The ways in which threads might come to wait for one another's locks.
    cycles: tuple[Cycle, ...] = ()

    @property
    def has_shared_state(self) -> bool:
        """Whether threads meet other than through messages."""
        return any(topic not in (MAIL, PAUSE) for topic in self.counts)

    def topic_of(self, step: Step) -> Hashable:
        """None for a step that may as well be taken at once."""
        topic = step.topic
        return topic if topic in self.counts and (topic in self.tried or not _releases(step)) else None

    def with_run(self, steps: Sequence[Step]) -> "Census":
        tried = self.tried | {step.topic for step in steps if (use := step.lock_use) and use.kind == "tries"}
        seen: defaultdict[Hashable, Counter[str]] = defaultdict(Counter)
        racy: set[Hashable] = {PAUSE}
        for step in steps:
            if (topic := step.topic) is not None and (topic in tried or not _releases(step)):
                seen[topic][step.actor] += 1
                if step.is_racy:
                    racy.add(topic)
        counts = dict(self.counts)
        for topic, by_thread in seen.items():
            if len(by_thread) > 1 or topic in racy or topic in counts:
                counts[topic] = Counter(counts.get(topic)) | by_thread
        cycles = tuple(dict.fromkeys([*self.cycles, *cycles_in(steps)]))
        return Census(counts, tried, cycles[:MOST_CYCLES])


def _releases(step: Step) -> bool:
    return (use := step.lock_use) is not None and use.kind == "releases"
