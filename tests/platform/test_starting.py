"""The first start, and the commands that let people in."""

import re

LINK = re.compile(r"/join#(\w+)")


def test_a_server_is_healthy_and_knows_its_admin(server):
    assert server.client().get("/healthz").text == "ok"
    assert server.person().token
