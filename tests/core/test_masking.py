"""What is put in words for a trace holds no secret, and keeps the rest."""

import collections
import dataclasses
import json
import os
import pathlib
from urllib.parse import urlsplit

import pytest
from pykka.messages import ProxyCall, ProxyGetAttr, ProxySetAttr

from frenzy_actors.core.text.describe import describe, describe_error, describe_message, describe_reply
from frenzy_actors.core.text.masking import KEEP_ALL, Mask, may_be_same
from frenzy_actors.core.text.values import shown

WORD = "plum-cake-7731"


@dataclasses.dataclass
class Login:
    user: str
    word: str = dataclasses.field(repr=False)


class Card:
    def __init__(self, owner, digits):
        self.owner, self.digits = owner, digits

    def __repr__(self):
        return f"Card({self.owner})"


class Starred(Card):
    def __repr__(self):
        return f"****{self.digits[-2:]}"


class Door:
    def open(self, user, password): ...


Pair = collections.namedtuple("Pair", "user api_key")
NAMES = "password PASSWD dbPassword client_secret apiKey X-Api-Key Authorization refresh_token Cookie stripe_key pwd"


@pytest.mark.parametrize(
    "value",
    [
        *({name: WORD} for name in NAMES.split()),
        {"tokens": [WORD]},
        {"sessions": {WORD: 1}},
        {"password": WORD.encode()},
        {"secret": pathlib.PurePosixPath(WORD)},
        [("Authorization", WORD)],
        ["--password", WORD],
        Login("ann", WORD),
        Card("ann", WORD),
        Starred("ann", WORD),
        Pair("ann", WORD),
        f"Bearer {WORD}",
        f"postgres://ann:{WORD}@db/shop",
        f"/orders?page=2&access_token={WORD}",
        f'{{"password": "{WORD}"}}',
        ValueError(f"password={WORD}"),
    ],
    ids=lambda value: describe(value),
)
def test_a_secret_is_masked_unless_values_are_kept(value):
    assert WORD in describe(value, mask=KEEP_ALL)
    assert WORD not in describe(value, mask=Mask())
    assert "<hidden>" in describe(value, mask=Mask())


@pytest.mark.parametrize(
    "value",
    [
        {"tokens": 5, "key": "ann", "cache_key": "ann", "author": "ann", "passed": "yes", "spin": "up"},
        {"password": None, "has_secret": True},
        "two nodes hold the token: n1, n2",
        "http://example.org:8000/a@b",
        Pair("ann", ""),
    ],
    ids=str,
)
def test_what_is_no_secret_stays(value):
    assert describe(value, mask=Mask()) == describe(value)


def test_only_the_secret_part_is_masked():
    assert describe(Login("ann", 1234), mask=Mask()) == "Login(user='ann', word=<hidden>)"
    assert describe({"pin": 1234, "tries": 3}, mask=Mask()) == "{'pin': <hidden>, 'tries': 3}"
    assert shown({"token": WORD, "n": [1.5]}, mask=Mask()) == "{token: <hidden>, n: [1.5]}"


def test_text_with_no_part_in_a_failure_is_its_type_and_length():
    mask = Mask().without_text(but=["open"])
    assert describe({"open": ["ann", b"xy", 3]}, mask=mask) == "{'open': [<str of length 3>, <bytes of length 2>, 3]}"


def test_a_call_through_a_proxy_is_masked_by_the_names_of_its_parameters():
    def told(message):
        return describe_message(message, Mask(), Door())[1]

    assert told(ProxyCall(("open",), ("ann", WORD), {})) == "open('ann', <hidden>)"
    assert told(ProxyCall(("open",), ("ann",), {"password": WORD})) == "open('ann', password=<hidden>)"
    assert told(ProxySetAttr(("api_key",), WORD)) == ".api_key = <hidden>"
    assert describe_reply(WORD, ProxyGetAttr(("api_key",)), Mask()) == "<hidden>"
    assert describe_reply(WORD, "get_token", Mask()) == "<hidden>"
    assert describe_reply(WORD, "get_name", Mask()) == repr(WORD)


def test_what_was_hidden_once_is_hidden_wherever_the_run_repeats_it():
    mask = Mask()
    describe(Login("ann", WORD), mask=mask)
    assert describe(f"welcome, {WORD}", mask=mask) == "'welcome, <hidden>'"


@pytest.mark.parametrize("secret", ["fig-roll-" + "20417" * 30, "quince\n\\tart-5512", "9d3k"])
def test_the_value_of_a_secret_variable_is_masked_wherever_it_stands(secret, monkeypatch):
    mask = Mask()
    assert secret[:4] in describe(secret, mask=mask)
    monkeypatch.setenv("BAKERY_PASSWORD", secret)
    for value in (secret, "x " * 35 + secret, secret.encode(), {secret: 1}, {"note": secret}):
        assert secret[:4] not in describe(value, mask=mask)
    monkeypatch.delenv("BAKERY_PASSWORD")
    assert secret[:4] not in describe_error(KeyError(secret), mask)


def test_a_secret_that_pytest_has_cut_in_the_middle_is_masked(monkeypatch):
    monkeypatch.setenv("BAKERY_TOKEN", "rye-loaf-8812-and-a-long-tail-4471")
    assert Mask().scrub("assert 'rye-loaf-88...ng-tail-4471' == ''") == "assert '<hidden>' == ''"


def test_the_shells_own_variables_are_no_secrets(monkeypatch):
    monkeypatch.setenv("PWD", "/srv/bakery")
    monkeypatch.setenv("AUTH_MODE", "disabled")
    assert Mask().scrub(f"{os.environ['PWD']} is disabled") == "/srv/bakery is disabled"


def test_an_exception_does_not_quote_a_secret_of_the_function_that_raised_it():
    def enter(login, password):
        raise PermissionError(f"{login.user} tried {login.word} and {password}")

    with pytest.raises(PermissionError) as raised:
        enter(Login("ann", WORD[::-1]), WORD)
    assert describe_error(raised.value, Mask()) == "PermissionError: ann tried <hidden> and <hidden>"
    assert WORD in describe_error(raised.value, KEEP_ALL)


def test_in_source_code_only_a_literal_is_masked():
    line = f'connect(password=password, token="{WORD}", user="ann")'
    assert Mask().scrub(line, is_source=True) == 'connect(password=password, token="<hidden>", user="ann")'


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("open('ann', <hidden>)", "open('ann', 'x')", True),
        ("open('ann', 'x')", "open('ann', '<hidden>')", True),
        ("open('ann', <hidden>)", "open('bob', 'x')", False),
        ("open(<hidden>, 1)", "open('x', 2)", False),
        ("open('ann')", "open('bob')", False),
    ],
)
def test_a_replay_compares_all_but_what_is_hidden(one, other, same):
    assert may_be_same(one, other) is same


@pytest.mark.parametrize(
    "value",
    [
        {b"authorization": WORD.encode()},
        [(b"x-api-key", WORD.encode())],
        f"Authorization: token {WORD}",
        f"authorization: bearer {WORD}",
        f"Authorization: ApiKey {WORD}",
        urlsplit(f"postgres://user:{WORD}@host/shop"),
        json.dumps({"body": json.dumps({"password": WORD})}),
        json.dumps({"tokens": ["a", WORD]}),
    ],
)
def test_a_secret_in_a_header_an_address_or_json_is_hidden(value):
    assert WORD in describe(value)
    assert WORD not in describe(value, mask=Mask())


def test_a_part_of_a_variables_secret_is_hidden(monkeypatch):
    monkeypatch.setenv("SHOP_PRIVATE_KEY", "fig-roll-2210\nrye-loaf-9034")
    assert Mask().scrub("Error: fig-roll-2210\n  rye-loaf-9034") == "Error: <hidden>\n  <hidden>"
    assert Mask().scrub("assert 'some long pr...e-loaf-9034' == 1") == "assert 'some long pr...<hidden>' == 1"
