"""`async def` tests, under pytest-asyncio and under anyio's plugin."""

import pytest

from .running import installed, session_of

pytestmark = pytest.mark.slow

SUITE = """
    import asyncio

    pytestmark = pytest.mark.MARK

    @pytest.fixture
    def anyio_backend():
        return "asyncio"

    async def test_one_task():
        await asyncio.sleep(0.01)

    async def test_lost_update():
        total = [0]
        async def add(after):
            await asyncio.sleep(after)
            before = total[0]
            await asyncio.sleep(0.002)
            total[0] = before + 1
        await asyncio.gather(add(0.001), add(0.012))
        assert total == [2]

    async def test_wide_timeout():
        await asyncio.wait_for(asyncio.sleep(0.01), 5)

    async def test_too_slow_in_real_time():
        async with asyncio.timeout(0.05):
            end = time.process_time() + 0.1
            while time.process_time() < end:
                pass
            await asyncio.sleep(0.001)

    @pytest.mark.frenzy(cancel="request", prove=True)
    async def test_cancelled():
        log = []
        async def handle():
            log.append("open")
            await asyncio.sleep(0.01)
            log.append("close")
        await asyncio.wait([asyncio.create_task(handle(), name="request")])
        assert len(log) != 1

    @pytest.mark.frenzy(prove=True)
    async def test_proved():
        await asyncio.gather(asyncio.sleep(0.01), asyncio.sleep(0.02))
"""


@pytest.fixture(scope="module", params=[("asyncio", "pytest-asyncio"), ("anyio", "anyio")], ids=lambda each: each[1])
def session(request, tmp_path_factory):
    mark, package = request.param
    folder = tmp_path_factory.mktemp(mark)
    path = installed(folder / "site-packages", package, f"pytest=={pytest.__version__}")
    return session_of(folder, SUITE.replace("MARK", mark), "--frenzy-runs", "20", "-vv", PYTHONPATH=path)


def test_a_race_fails_and_leads_with_its_hold_up(session):
    assert session.outcome("test_lost_update") == "FAILED"
    assert "The loop was held up for" in session.output
    assert session.outcome("test_cancelled") == "FAILED"


def test_one_task_is_not_searched_and_a_timeout_is(session):
    assert "started no thread" in session.said_of("test_one_task")
    assert "passed on a sample" in session.said_of("test_wide_timeout")
    assert "passed in every order" in session.said_of("test_proved")


def test_a_red_test_stays_red(session):
    assert session.outcome("test_too_slow_in_real_time") == "FAILED"
