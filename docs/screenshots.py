"""Makes the images in docs/images/ from the made-up samples, played by simulated people: python -m docs.screenshots"""

import re
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from tests.support import annotating
from tests.support.browser import DESKTOP, Visitors, find_chromium
from tests.support.server import Client, Installation, Server

IMAGES = Path(__file__).parent / "images"


def save(page: Page, name: str, height: int = DESKTOP["height"]) -> None:
    page.set_viewport_size(DESKTOP | {"height": height})
    page.mouse.move(0, 0)
    page.wait_for_timeout(300)
    page.screenshot(path=IMAGES / f"{name}.png")
    page.set_viewport_size(DESKTOP)


def photograph_session(server: Server, page: Page) -> None:
    page.get_by_role("button", name="Try the sample table").click()
    page.wait_for_url(re.compile(r"/sessions/\d+$"))
    path = page.url.removeprefix(server.url)
    page.get_by_role("link", name="Review the kinds").click()
    annotating.confirm_kinds(page)

    page.get_by_role("link", name="Answer questions").click()
    page.get_by_role("button", name="Start").click()
    # A question makes the best picture when some of its options match and some do not.
    while not 1 < len(keys := annotating.right_keys(page)) < 5:
        annotating.answer(page)
    for key in keys:
        page.keyboard.press(key)
    save(page, "question", 720)
    annotating.press_and_move_on(page, "Enter")

    annotating.finish(server, path, page, [page])
    for tab, name in [("", "session"), ("/results", "results")]:
        page.goto(path + tab)
        save(page, name)


def photograph_scan(page: Page) -> None:
    page.goto("/")
    page.get_by_role("button", name="Try the sample collection").click()
    page.get_by_role("button", name="Accept").first.wait_for()
    save(page, "scan")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        server = Server(Installation(Path(folder), None))
        try:
            token = server.start().run("user", "add", "Mira", "--admin", "--token").stdout.split()[-1]
            server.admin = Client(server.url, token, user_id=1)
            visitors = Visitors(playwright.chromium.launch(executable_path=find_chromium()))
            page = visitors.open(server, server.admin, "/")
            photograph_session(server, page)
            photograph_scan(page)
        finally:
            server.kill()


if __name__ == "__main__":
    main()
