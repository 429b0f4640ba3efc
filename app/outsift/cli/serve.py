"""`outsift serve` and `outsift worker`."""

import socket
import threading
from contextlib import nullcontext
from typing import Annotated

import typer

from outsift.base.errors import Refused
from outsift.cli.starting import open_database, plain_errors


@plain_errors()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    workers: Annotated[int, typer.Option(min=1, help="How many web processes to run.")] = 1,
    worker: Annotated[bool, typer.Option(help="Whether to run a job worker too.")] = True,
) -> None:
    """Bring the database up to date, then run the web app and a job worker."""
    from outsift.base.logs import configure_logs
    from outsift.worker.supervisor import supervised_worker

    configure_logs()
    _check_port(host, port)
    with supervised_worker() if worker else nullcontext():
        from outsift.server import serving

        serving.serve(host, port, workers)


@plain_errors()
def worker() -> None:
    """Run a job worker alone."""
    from outsift.worker.supervisor import supervised_worker

    open_database()
    with supervised_worker():
        threading.Event().wait()


def _check_port(host: str, port: int) -> None:
    """Stop before a second start changes the database under the first."""
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise Refused(f"Cannot listen on {host}:{port}. Choose another --host or --port. {error.strerror}") from None
