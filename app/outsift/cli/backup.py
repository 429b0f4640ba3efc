"""`outsift backup` and `outsift restore`."""

from pathlib import Path
from typing import Annotated

import typer

from outsift.cli.starting import plain_errors


@plain_errors()
def backup(file: Path) -> None:
    """Write everything to one new file. The server can keep running."""
    from outsift.storage.backup import back_up

    back_up(file)
    typer.echo(f"Wrote {file}.")


@plain_errors()
def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    replace: Annotated[bool, typer.Option("--replace", help="Discard what the database holds now.")] = False,
) -> None:
    """Load a backup, into either kind of database. Its unfinished work carries on."""
    from outsift.base.logs import configure_logs
    from outsift.storage.backup import restore

    configure_logs()
    restore(file, replace=replace)
    typer.echo(f"Restored {file}.")
