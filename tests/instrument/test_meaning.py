import pytest

from frenzy_actors.core.choosers import Fifo
from frenzy_actors.threads import ThreadEngine, ThreadProgram

from .meanings import SAMPLES


class EverySite(frozenset):
    def __contains__(self, name):
        return name.startswith("meanings.py")


@pytest.mark.parametrize("hot", [frozenset(), EverySite({"all"})], ids=["cold", "hot"])
@pytest.mark.parametrize("name", SAMPLES)
def test_watched_code_means_the_same(name, hot):
    seen, sample = [], SAMPLES[name]
    engine = ThreadEngine(ThreadProgram(lambda: seen.append((sample.__code__, sample()))), watch=True)
    run = engine.play(engine.cases(0)[0]._replace(switch_points=hot), Fifo())
    assert run.failure is None, run.story()
    [(code, result)] = seen
    assert code is not sample.__code__
    assert (len(run.steps) > 1) == bool(hot)
    assert result == sample()
