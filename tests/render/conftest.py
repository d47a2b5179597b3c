import shutil
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
from playwright.sync_api import Error, sync_playwright

from spacy_phrasealign.formats.documents.reader import read_versions

PROGRAMS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox", "firefox-esr"),
}
# No name resolves, and the services that Playwright leaves on are off.
FIREFOX_OFFLINE = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
    "browser.region.network.url": "",
}


@pytest.fixture(scope="package")
def launch():
    """Starts an installed browser once. In its place, it gives the reason why there is none."""
    with sync_playwright() as playwright:

        @cache
        def launch(name):
            if (path := next(filter(None, map(shutil.which, PROGRAMS[name])), None)) is None:
                return f"{name.title()} is not on the PATH"
            if name == "chromium":
                return playwright.chromium.launch(
                    executable_path=path, args=["--host-resolver-rules=MAP * ~NOTFOUND"]
                )
            firefox = playwright.firefox.launch(
                channel="moz-firefox", executable_path=path, firefox_user_prefs=FIREFOX_OFFLINE
            )
            try:
                firefox.new_page().close()
            except Error as error:
                if "unknown command" not in error.message:
                    raise
                return f"Firefox {firefox.version} needs the Playwright of constraints.txt"
            return firefox

        yield launch


@pytest.fixture
def browser(request, launch):
    """Chromium, unless the test is marked `in_both_browsers`."""
    if isinstance(browser := launch(getattr(request, "param", "chromium")), str):
        pytest.skip(browser)
    return browser


@pytest.fixture(scope="package")
def tab_of(launch):
    """Tests share a tab, as a new one takes longer than most of them do."""
    return cache(lambda browser, has_touch: browser.new_page(has_touch=has_touch))


@pytest.fixture
def show(browser, tab_of, tmp_path):
    """Opens a page, which must raise no error and ask for nothing."""
    faults, path = [], tmp_path / "shown.html"

    def note_fault(fault):
        if getattr(fault, "url", None) != path.as_uri():
            faults.append(fault)

    with ExitStack() as listeners:

        def show(html, viewport=None, has_touch=False):
            tab = tab_of(browser, has_touch)
            tab.set_default_timeout(10_000)
            tab.set_viewport_size(viewport or {"width": 1280, "height": 720})
            tab.emulate_media(media="null")
            tab.mouse.move(0, 0)
            for event in ("pageerror", "request", "dialog"):
                tab.on(event, note_fault)
                listeners.callback(tab.remove_listener, event, note_fault)
            path.write_text(html, "utf-8")
            tab.goto(path.as_uri())
            return tab

        yield show
    assert faults == []


@pytest.fixture(scope="session")
def hosting(aligner):
    """One clause moved up and one down, a long unchanged stretch, and a table of fees."""
    files = Path(__file__).parent / "files"
    old, new = read_versions([files / "hosting-old.md", files / "hosting-new.md"])
    return aligner.align(old.text, new.text)
