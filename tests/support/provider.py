"""An OpenID Connect provider in a process of its own, on the loopback address, which a test can make go wrong."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx2

from tests.support.waiting import free_port, wait_for


class Provider:
    def __init__(self):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self._process = subprocess.Popen([sys.executable, "-P", Path(__file__).with_name("provider_app.py"), str(port)])
        fresh = httpx2.Limits(max_keepalive_connections=0)  # or the provider may close one just as it is used again
        self.client = httpx2.Client(base_url=self.url, trust_env=False, verify=False, timeout=60, limits=fresh)

        def answers():
            assert self._process.poll() is None, "The provider ended while starting."
            with suppress(httpx2.TransportError):
                return self.client.get("/jwks").is_success

        wait_for(answers, "the provider to start")

    @property
    def settings(self):
        return {"oidc_issuer": self.url, "oidc_client_id": "outsift", "oidc_client_secret": "made-up secret"}

    def describe(self, subject, **claims):
        self.client.put(f"/users/{subject}", json=claims).raise_for_status()

    def go_wrong(self, how=None, path="/token"):
        """`how` is "fail", "hang", "forge", claims to put in the ID token, or None to work again."""
        self.client.put("/fault", json={"how": how, "path": path}).raise_for_status()

    def kill(self):
        self._process.kill()
        self._process.wait()
