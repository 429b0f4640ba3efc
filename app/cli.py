"""The `outsift` command. Each command imports what it needs, so that none pays for another's libraries."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Literal

import typer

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
    with supervised_worker() if worker else nullcontext():
        from app import serving

        serving.serve(host, port, workers)


@cli.command()
@plain_errors()
def worker() -> None:
    """Run a job worker alone."""
    from app.logs import configure_logs
    from app.schema import migrate
    from app.worker.supervisor import supervised_worker

    configure_logs()
    migrate()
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
    j: Annotated[int | None, typer.Option(help="How many nearest phrases weigh each vote.")] = None,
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
    from app.errors import NotFound

    _open_database()
    with writing() as db:
        if (found := service.named(db, name)) is None:
            raise NotFound(f"Nobody is called “{name}”.")
        link = service.new_link(db, found.id)
    _print_link(link)


def _open_database() -> None:
    from app.logs import configure_logs
    from app.schema import migrate

    configure_logs()
    migrate()


def _print_link(secret: str) -> None:
    from app.accounts.credentials import link_url

    typer.echo(f"One-time sign-in link: {link_url('http://127.0.0.1:8000', secret)}")
