"""Opening Outsift in Chromium as different people, and checking what they see."""

import shutil

from axe_playwright_python.sync_playwright import Axe

from outsift.accounts import credentials
from outsift.accounts.access import COOKIE
from outsift.accounts.models import Purpose, User
from outsift.storage import db

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 800}

_VIOLATIONS = """async (options) => (await axe.run(options)).violations.map(
    ({help, nodes}) => `${help}: ${nodes[0].html} ${nodes[0].failureSummary}`)"""


def find_chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


class Visitors:
    def __init__(self, browser):
        self._browser, self._opened = browser, []

    def open(self, server, person, path, size=DESKTOP):
        context = self._browser.new_context(base_url=server.url, viewport=size, reduced_motion="reduce")
        context.set_default_timeout(60_000)
        if person:
            with server.in_process(), db.writing() as transaction:
                secret = credentials.issue(transaction, transaction.get(User, person.user_id), Purpose.SIGN_IN)
            context.add_cookies([{"name": COOKIE, "value": secret, "url": server.url}])
        page, problems = context.new_page(), []
        page.expected_errors = []
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("request", lambda request: request.url.startswith(server.url) or problems.append(request.url))
        self._opened.append((page, problems))
        page.goto(path)
        return page

    def close(self):
        """Returns the console errors that no test expected, and the requests to other hosts."""
        found = [
            problem
            for page, problems in self._opened
            for problem in problems
            if not any(expected in problem for expected in page.expected_errors)
        ]
        for page, _ in self._opened:
            page.context.close()
        return found


def assert_accessible(page):
    """No axe-core violation in either theme, and no sideways scrolling on a phone."""
    page.evaluate(Axe().axe_script)
    # The themes differ only in colour, so the other rules run once.
    for scheme, options in [("dark", {"runOnly": ["color-contrast", "link-in-text-block"]}), ("light", {})]:
        page.emulate_media(color_scheme=scheme)
        violations = page.evaluate(_VIOLATIONS, options | {"resultTypes": ["violations"]})
        assert not violations, f"{page.url} in {scheme}: {violations}"
    size = page.viewport_size
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], f"{page.url} is too wide"
    page.set_viewport_size(size)
