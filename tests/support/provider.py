"""An OpenID Connect provider in a process of its own, on the loopback address, which a test can make go wrong."""

import os
import re
import subprocess
import sys
import time
from contextlib import suppress

import httpx2

from tests.support.waiting import free_port, wait_for


class Provider:
    def __init__(self):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__, str(port)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        self.client = httpx2.Client(base_url=self.url, trust_env=False, verify=False, timeout=60)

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

    def go_wrong(self, how=None, path="/oauth2/token"):
        """`how` is "fail", "hang" or "forge", or None to work again."""
        self.client.put("/fault", json={"how": how, "path": path}).raise_for_status()

    def kill(self):
        self._process.kill()
        self._process.wait()


def _serve(port):
    import flask
    import oidc_provider_mock
    from joserfc import jwt
    from joserfc.jwk import RSAKey
    from joserfc.jws import extract_compact
    from orjson import loads

    os.environ["AUTHLIB_INSECURE_TRANSPORT"] = "1"
    app, fault = oidc_provider_mock.app(require_nonce=True), {}

    @app.put("/fault")
    def set_fault():
        fault.update(flask.request.json)
        return ""

    @app.after_request
    def go_wrong(response):
        if response.mimetype == "text/html":  # its pages name a style sheet on another host
            response.set_data(re.sub(rb"<link[^>]*>", b"", response.get_data()))
            response.headers["Content-Security-Policy"] = "default-src 'self' 'unsafe-inline'"
        how = fault.get("how") if flask.request.path == fault.get("path") else None
        if how == "hang":
            time.sleep(60)
        elif how == "fail":
            return flask.Response("Out of order", 500)
        elif how == "forge":
            real = extract_compact(response.json["id_token"].encode())
            forged = jwt.encode(real.headers(), loads(real.payload), RSAKey.generate_key(2048))
            return flask.jsonify(response.json | {"id_token": forged})
        return response

    app.run("127.0.0.1", port)


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
