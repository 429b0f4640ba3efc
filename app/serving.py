"""Running the web processes."""

import os
import tempfile
from contextlib import ExitStack

import uvicorn

from app.accounts import credentials, service
from app.db import writing
from app.schema import migrate
from app.settings import settings


def serve(host: str, port: int, processes: int) -> None:
    migrate()
    _announce(host, port)
    with ExitStack() as stack:
        if processes > 1:  # they add up their metrics in this folder
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(tempfile.TemporaryDirectory(prefix="outsift-"))
        uvicorn.run(
            "app.main:create_app",
            factory=True,
            host=host,
            port=port,
            workers=processes,
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            forwarded_allow_ips=settings().trusted_proxies,
            timeout_graceful_shutdown=5,
            timeout_worker_healthcheck=60,
        )


def _announce(host: str, port: int) -> None:
    name = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    address = settings().base_url or f"http://{name}:{port}"
    with writing() as db:
        secret = service.setup_link(db)
    print(f"Outsift is at {address}", flush=True)
    if secret:
        print(f"Create the admin with this one-time link: {credentials.link_url(address, secret)}", flush=True)
