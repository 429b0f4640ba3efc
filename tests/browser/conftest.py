"""Pages in the system's Chromium that fail their test on a console error or a request to another host."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import DESKTOP, Visitors, find_chromium

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def chromium():
    if (program := find_chromium()) is None:
        pytest.skip("Chromium is not installed: no chromium, chromium-browser or google-chrome was found")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def server(sqlite_server):
    return sqlite_server


@pytest.fixture
def visit(chromium):
    """`visit(server, person, path)` gives a page signed in as that Client, or as nobody if it is None.

    A test that provokes an error reply says so with `page.expected_errors.append("422")`.
    """
    visitors = Visitors(chromium)
    yield lambda server, person, path="/", size=DESKTOP: visitors.open(server, person, path, size)
    assert visitors.close() == []
