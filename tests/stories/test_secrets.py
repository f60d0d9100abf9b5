"""No file that a search or a recording writes holds a secret, unless it was asked for. Each still replays."""

from pathlib import Path

import pytest

from tests.commands import in_process_of_its_own, written
from tests.pytest_support.running import session_of

#: Each is known to the program only through its environment, so that no line of its source holds one.
SECRETS = {"SHOP_API_KEY": "walnut-5c21e9", "WORD": "hazel-77ab10", "DIARY": "dear diary, today"}
THREADS = """
import os, threading

class Shop:
    def __init__(self):
        self.diary, self.settings = os.environ["DIARY"], {"diary": os.environ["DIARY"]}
        self.last_entry, self.buyer, self.orders = None, None, 41

    def order(self, name):
        headers = {"Authorization": os.environ["WORD"]}
        self.last_entry = self.diary
        if self.buyer is None:
            self.buyer = name + os.environ["SHOP_API_KEY"]
            self.orders += len(self.settings)
        return headers

def main():
    shop = Shop()
    threads = [threading.Thread(target=shop.order, args=[name.lower()]) for name in ("ANN ", "BOB ")]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert shop.orders == 42, os.environ["SHOP_API_KEY"]
"""
PYKKA = """
import os, pykka

class Door(pykka.ThreadingActor):
    def on_start(self):
        self.diary = os.environ["DIARY"]

    def enter(self, user, password):
        raise PermissionError(f"{user} tried {password}")

    def note(self, text):
        return text

def main():
    door = Door.start().proxy()
    door.note("the key is " + os.environ["SHOP_API_KEY"]).get()
    door.enter("ann", os.environ["WORD"]).get()
"""
ACTORS = """
import os
from frenzy_actors import Actor, Message, System

class Knock(Message):
    password: str

class Door(Actor[Knock]):
    def __init__(self):
        super().__init__()
        self.diary, self.password, self.knocks = os.environ["DIARY"], os.environ["WORD"], 41

    def on_start(self):
        self.send(self.address, Knock("a " + "whole message"))

    def receive(self, message):
        raise PermissionError(f"not {self.password} nor {os.environ['SHOP_API_KEY']}")

main = System("door", lambda: {"door": Door()})
"""
SEARCH = ["explore", "shop.py:main", "--seed", 0, "--jobs", 1, "--output", "run.jsonl", "--report", "run.html"]


def leaked(*files):
    text = "".join(Path(file).read_text(encoding="utf-8") for file in files)
    return sorted(name for name, secret in SECRETS.items() if secret in text)


def replays(**variables):
    ran = in_process_of_its_own("trace", "replay", "run.jsonl", "--system", "shop.py:main", "--json", **variables)
    return ran.status == 1 and "differs" not in ran.json


@pytest.mark.parametrize(
    ("source", "useful"),
    [(THREADS, "41"), (PYKKA, "enter('ann', <hidden>)"), (ACTORS, "a whole message")],
    ids=["threads", "pykka", "our actors"],
)
def test_a_search_writes_no_secret_unless_asked_to(source, useful):
    written("shop.py", source)
    found = in_process_of_its_own(*SEARCH, **SECRETS)
    assert (found.status, "not deterministic" in found.out) == (1, False), found
    assert leaked("run.jsonl", "run.html") == []
    assert useful in Path("run.jsonl").read_text()
    assert "<str of length 17>" in Path("run.jsonl").read_text()
    assert replays(**SECRETS)
    assert replays(**{name: value[::-1] for name, value in SECRETS.items()})

    in_process_of_its_own(*SEARCH, "--keep-values", **SECRETS)
    assert leaked("run.jsonl") == leaked("run.html") == sorted(SECRETS)
    assert replays(**SECRETS)


def test_the_text_that_raced_is_told():
    written(
        "shop.py",
        THREADS.replace("self.orders += len(self.settings)", "pass").replace("== 42,", "and shop.buyer < 'b',"),
    )
    assert "writes self.buyer = 'bob <hidden>'" in in_process_of_its_own(*SEARCH, **SECRETS).out


@pytest.mark.parametrize("source", [PYKKA, ACTORS], ids=["pykka", "our actors"])
@pytest.mark.slow
def test_a_recording_and_its_report_hold_no_secret_unless_asked_to(source):
    written("shop.py", source)
    record = ["run", "shop.py:main", "--trace", "run.jsonl"]
    export = ["trace", "export", "run.jsonl", "--to", "html", "--output", "run.html", "--system", "shop.py:main"]
    assert (in_process_of_its_own(*record, **SECRETS).status, in_process_of_its_own(*export, **SECRETS).status) == (
        1,
        0,
    )
    assert leaked("run.jsonl", "run.html") == []
    assert replays(**SECRETS)

    in_process_of_its_own(*export, "--keep-values", **SECRETS)
    assert "DIARY" in leaked("run.html")
    in_process_of_its_own(*record, "--keep-values", **SECRETS)
    assert leaked("run.jsonl") == ["SHOP_API_KEY", "WORD"]


@pytest.mark.slow
@pytest.mark.parametrize(("words", "expected"), [([], []), (["--frenzy-keep-values"], sorted(SECRETS))])
def test_pytests_cache_holds_no_secret_unless_asked_to(words, expected):
    session_of(".", THREADS.replace("def main", "def test_it"), "--frenzy-runs=50", *words, **SECRETS)
    (trace,) = Path(".pytest_cache").rglob("*.jsonl")
    assert leaked(trace) == expected
