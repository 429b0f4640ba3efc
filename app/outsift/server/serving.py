"""Running the web processes."""

import gc
import multiprocessing
import os
import tempfile
from contextlib import ExitStack

import uvicorn
from starlette.types import ASGIApp

from outsift.accounts import credentials, service
from outsift.base.settings import settings
from outsift.storage.db import writing
from outsift.storage.schema import migrate
from outsift.storage.space import keep_reserve
from outsift.worker.lifetime import end_with_parent


def serve(host: str, port: int, processes: int) -> None:
    migrate()
    keep_reserve()
    _announce(host, port)
    with ExitStack() as stack:
        if processes > 1:  # they add up their metrics in this folder
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(tempfile.TemporaryDirectory(prefix="outsift-"))
        uvicorn.run(
            "outsift.server.serving:web_process",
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


def web_process() -> ASGIApp:
    from outsift.server.application import create_app  # only now, as Prometheus reads its folder's name on import

    if multiprocessing.parent_process():
        end_with_parent()  # or it would keep the port from the next start
    app = create_app()
    gc.freeze()  # or every full collection would go through all the libraries' objects
    gc.set_threshold(10_000)
    return app


def _announce(host: str, port: int) -> None:
    name = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    address = settings().base_url or f"http://{name}:{port}"
    with writing() as db:
        secret = service.setup_link(db)
    print(f"Outsift is at {address}", flush=True)
    if secret:
        print(f"Create the admin with this one-time link: {credentials.link_url(address, secret)}", flush=True)
