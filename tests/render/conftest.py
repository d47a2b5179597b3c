import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    names = "chromium", "chromium-browser", "google-chrome"
    if (chromium := next(filter(None, map(shutil.which, names)), None)) is None:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )


@pytest.fixture
def show(browser):
    """Opens a page, which must raise no error and ask for nothing."""
    tabs, faults = [], []

    def show(html, **settings):
        tabs.append(tab := browser.new_page(**settings))
        tab.set_default_timeout(10_000)
        for event in ("pageerror", "request", "dialog"):
            tab.on(event, lambda fault: faults.append(fault))
        tab.set_content(html)
        return tab

    yield show
    for tab in tabs:
        tab.close()
    assert faults == []
