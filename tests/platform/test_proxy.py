"""Behind nginx, under a sub-path, with the very configuration that the manual gives."""

import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx2
import pytest

from tests.support.people import People
from tests.support.server import Client
from tests.support.waiting import free_port, wait_for

MANUAL = Path(__file__).parents[2] / "docs/deployment.md"
NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
TEMPORARY = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))


@pytest.fixture
def site(install, launch, tmp_path):
    """The server, and the address of nginx in front of it."""
    if NGINX is None:
        pytest.skip("nginx is not installed")
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    server = launch(install("sqlite", base_url=f"{url}/outsift"))
    location = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1].replace("8000", str(server.port))
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log error.log; events {}"
        f"http {{ access_log access.log; {TEMPORARY} server {{ listen 127.0.0.1:{port}; {location} }} }}"
    )
    with subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "error.log"]) as nginx:

        def answers():
            assert nginx.poll() is None, (tmp_path / "error.log").read_text()
            with suppress(httpx2.TransportError):
                return Client(url).get("/outsift/healthz").is_success

        try:
            wait_for(answers, "nginx to start")
            yield server, url
        finally:
            nginx.terminate()


def test_everything_works_under_the_sub_path(site, tmp_path):
    server, url = site
    browser = Client(url)
    assert browser.get("/outsift/people").headers["location"] == "/outsift/sign-in?next=%2Fpeople"

    (secret,) = re.findall(rf"{url}/outsift/join#(\w+)", server.log)
    form = {"secret": secret, "name": "Ada", "password": "a long enough password"}
    joined = browser.post("/outsift/join", data=form, headers={"Origin": url})
    assert joined.headers["location"] == "/outsift/"
    assert "Path=/outsift" in joined.headers["set-cookie"]

    assert server.client().get("/healthz").is_success
    assert browser.get("/outsift/api/v1/openapi.json").json()["servers"] == [{"url": "/outsift"}]
    assert Client(f"{url}/outsift", server.admin.token).upload(b"a,b\n" + b"1,2\n" * 600_000)["rows"] == 600_000
    People.start(server, method="hod").play()

    # Follows one link of each form, from page to page.
    waiting, seen = ["/outsift/"], set()
    while waiting:
        response = browser.get(path := waiting.pop(), follow_redirects=True)
        assert response.is_success, path
        assert response.url.path.startswith("/outsift/"), path
        is_page = response.headers["content-type"].startswith("text/html")
        for kind, link in re.findall(r'\b(href|src|action|hx-get|hx-post)="(/[^"#]*)', response.text * is_page):
            assert link.startswith("/outsift/"), f"{link} on {path}"
            if kind in ("href", "src") and (shape := re.sub(r"\d+|\?.*", "", link)) not in seen:
                seen.add(shape)
                waiting.append(link.replace("&amp;", "&"))
    assert {"/outsift/sessions/", "/outsift/static/js/app.js"} <= seen
    assert secret not in (tmp_path / "access.log").read_text()
