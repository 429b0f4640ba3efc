import pytest

import outsift


@pytest.fixture
def client(server, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "*")
    with outsift.Client(server.url, server.admin.token) as opened:
        yield opened
