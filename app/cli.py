"""The `outsift` command. Each command imports what it needs, so that none pays for another's libraries."""

import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Literal

import typer

from app.errors import NotFound, Refused

cli = typer.Typer(
    help="Finds the records that don't belong. Settings come from OUTSIFT_* variables.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
user = typer.Typer(help="Manage people.", no_args_is_help=True)
cli.add_typer(user, name="user")


@contextmanager
def plain_errors() -> Iterator[None]:
    """End with a sentence, not a traceback, where the cause is not in the program."""
    try:
        yield
    except Exception as error:
        from app.explaining import explain

        if (message := explain(error)) is None:
            raise
        typer.echo(message, err=True)
        raise typer.Exit(1) from None


@cli.command()
@plain_errors()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    workers: Annotated[int, typer.Option(min=1, help="How many web processes to run.")] = 1,
    worker: Annotated[bool, typer.Option(help="Whether to run a job worker too.")] = True,
) -> None:
    """Bring the database up to date, then run the web app and a job worker."""
    from app.logs import configure_logs
    from app.worker.supervisor import supervised_worker

    configure_logs()
    _check_port(host, port)
    with supervised_worker() if worker else nullcontext():
        from app import serving

        serving.serve(host, port, workers)


@cli.command()
@plain_errors()
def worker() -> None:
    """Run a job worker alone."""
    from app.worker.supervisor import supervised_worker

    _open_database()
    with supervised_worker():
        threading.Event().wait()


@cli.command()
@plain_errors()
def scan(
    path: Annotated[Path, typer.Argument(help="A table, a ZIP of folders of documents, or a directory of them.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A .csv or .xlsx file to write.")] = None,
    rows: Annotated[Literal["outliers", "all"], typer.Option(help="Which documents to write.")] = "outliers",
    text_column: Annotated[str | None, typer.Option(help="Guessed if left out.")] = None,
    folder_column: Annotated[str | None, typer.Option(help="Guessed if left out.")] = None,
    method: Literal["calibrated", "kjnn"] = "calibrated",
    k: Annotated[int | None, typer.Option(help="How many nearest documents vote.")] = None,
    j: Annotated[int | None, typer.Option(help="For kjnn: how many nearest phrases weigh each vote.")] = None,
    p_star: Annotated[float | None, typer.Option(help="For kjnn: the share that is not Type O.")] = None,
) -> None:
    """Find misfiled and out-of-place documents, with no server. A terminal gets a table of them, and a pipe CSV."""
    from app.scans.command import scan_path
    from app.scans.forms import MethodChoice

    given = {"method": method, "k": k, "j": j, "p_star": p_star}
    choice = MethodChoice.model_validate({name: value for name, value in given.items() if value is not None})
    scan_path(path, text_column, folder_column, choice, output, rows)


@cli.command()
@plain_errors()
def simulate(
    data: Annotated[Path, typer.Argument(help="A table.")],
    truth: Annotated[Path, typer.Option(help="A line for each row, with its `category` and `outlier` (1 or 0).")],
    method: Literal["adaptive", "hod"] = "adaptive",
    pruning: Annotated[Literal["audited", "paper", "off"], typer.Option(help="For hod.")] = "audited",
    error: Annotated[
        float, typer.Option(min=0, max=0.4, help="The share of checkboxes an annotator gets wrong.")
    ] = 0.05,
    seeds: Annotated[int, typer.Option(min=1, max=1000, help="How many sessions to play.")] = 3,
    first_seed: Annotated[int, typer.Option(min=0, max=10**9)] = 0,
    shifts: Annotated[bool, typer.Option("--shifts", help="Annotators work one at a time.")] = False,
    group_column: Annotated[str | None, typer.Option(help="Set each row against its own group only.")] = None,
    kind_column: Annotated[str, typer.Option(help="The column of the truth that annotators go by.")] = "category",
) -> None:
    """Estimate what a session would find and cost, with simulated annotators and no server."""
    from dataclasses import replace

    from app.core.step import Method, MethodSettings, Pruning
    from app.simulate import print_simulations, read_case

    table, people = read_case(data, truth, group_column, kind_column)
    settings = MethodSettings(Method(method), pruning=Pruning(pruning))
    runs = [
        (replace(settings, seed=seed), replace(people, error=error, seed=seed, shifts=shifts))
        for seed in range(first_seed, first_seed + seeds)
    ]
    print_simulations(table, runs)


@cli.command()
@plain_errors()
def backup(file: Path) -> None:
    """Write everything to one new file. The server can keep running."""
    from app.backup import back_up

    back_up(file)
    typer.echo(f"Wrote {file}.")


@cli.command()
@plain_errors()
def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    replace: Annotated[bool, typer.Option("--replace", help="Discard what the database holds now.")] = False,
) -> None:
    """Load a backup, into either kind of database. Its unfinished work carries on."""
    from app.backup import restore
    from app.logs import configure_logs

    configure_logs()
    restore(file, replace=replace)
    typer.echo(f"Restored {file}.")


@user.command("add")
@plain_errors()
def add_user(
    name: str,
    admin: Annotated[bool, typer.Option("--admin", help="Make them an admin, not an annotator.")] = False,
    token: Annotated[bool, typer.Option("--token", help="Print an API token too.")] = False,
) -> None:
    """Add a person, and print their one-time sign-in link."""
    from pydantic import TypeAdapter

    from app.accounts import credentials, service
    from app.accounts.models import Purpose, Role
    from app.db import writing
    from app.fields import Name

    name = TypeAdapter(Name).validate_python(name)
    _open_database()
    with writing() as db:
        added = service.add_user(db, name, Role.ADMIN if admin else Role.ANNOTATOR)
        link = service.new_link(db, added.id)
        api_token = credentials.issue(db, added, Purpose.TOKEN, "From the command line") if token else None
    _print_link(link)
    if api_token:
        typer.echo(f"API token: {api_token}")


@user.command("link")
@plain_errors()
def new_link(name: str) -> None:
    """Print a new one-time link for someone who cannot sign in."""
    from app.accounts import service
    from app.db import writing

    _open_database()
    with writing() as db:
        if (found := service.named(db, name)) is None:
            raise NotFound(f"Nobody is called “{name}”.")
        link = service.new_link(db, found.id)
    _print_link(link)


def _check_port(host: str, port: int) -> None:
    """Stop before a second start changes the database under the first."""
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise Refused(f"Cannot listen on {host}:{port}. Choose another --host or --port. {error.strerror}") from None


def _open_database() -> None:
    from app.logs import configure_logs
    from app.schema import migrate

    configure_logs()
    migrate()


def _print_link(secret: str) -> None:
    from app.accounts.credentials import link_url
    from app.settings import settings

    if settings().base_url is None and sys.stdout.isatty():
        typer.echo("If Outsift is not at this link's address, change that part, or set OUTSIFT_BASE_URL.")
    typer.echo(f"One-time sign-in link: {link_url('http://127.0.0.1:8000', secret)}")
