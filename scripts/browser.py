"""The system's browsers under Playwright, for the report's tests, its benchmark and its picture."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from playwright.sync_api import Browser

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FIREFOX = shutil.which("firefox-esr")
#: With these they make no connection of their own.
_QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
_QUIET_FIREFOX: dict[str, str | float | bool] = {
    "network.dns.disabled": True,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}


@contextmanager
def chromium() -> Iterator["Browser"]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET) as browser:
        yield browser


@contextmanager
def firefox() -> Iterator["Browser"]:
    """The channel drives a stock Firefox, by WebDriver BiDi. Playwright's usual one needs a build of its own."""
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.firefox.launch(
            channel="moz-firefox", executable_path=FIREFOX, firefox_user_prefs=_QUIET_FIREFOX
        ) as browser,
    ):
        yield browser
