"""`outsift user`."""

import sys
from typing import Annotated

import typer

from outsift.base.errors import NotFound
from outsift.cli.starting import open_database, plain_errors


@plain_errors()
def add_user(
    name: str,
    admin: Annotated[bool, typer.Option("--admin", help="Make them an admin, not an annotator.")] = False,
    token: Annotated[bool, typer.Option("--token", help="Print an API token too.")] = False,
) -> None:
    """Add a person, and print their one-time sign-in link."""
    from pydantic import TypeAdapter

    from outsift.accounts import credentials, service
    from outsift.accounts.models import Purpose, Role
    from outsift.base.fields import Name
    from outsift.storage.db import writing

    name = TypeAdapter(Name).validate_python(name)
    open_database()
    with writing() as db:
        added = service.add_user(db, name, Role.ADMIN if admin else Role.ANNOTATOR)
        link = service.new_link(db, added.id)
        api_token = credentials.issue(db, added, Purpose.TOKEN, "From the command line") if token else None
    _print_link(link)
    if api_token:
        typer.echo(f"API token: {api_token}")


@plain_errors()
def new_link(name: str) -> None:
    """Print a new one-time link for someone who cannot sign in."""
    from outsift.accounts import service
    from outsift.storage.db import writing

    open_database()
    with writing() as db:
        if (found := service.named(db, name)) is None:
            raise NotFound(f"Nobody is called “{name}”.")
        link = service.new_link(db, found.id)
    _print_link(link)


def _print_link(secret: str) -> None:
    from outsift.accounts.credentials import link_url
    from outsift.base.settings import settings

    if settings().base_url is None and sys.stdout.isatty():
        typer.echo("If Outsift is not at this link's address, change that part, or set OUTSIFT_BASE_URL.")
    typer.echo(f"One-time sign-in link: {link_url('http://127.0.0.1:8000', secret)}")
