"""What commands do before and around their own work."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer


@contextmanager
def plain_errors() -> Iterator[None]:
    """End with a sentence, not a traceback, where the cause is not in the program."""
    try:
        yield
    except Exception as error:
        from outsift.base.messages import explain

        if (message := explain(error)) is None:
            raise
        typer.echo(message, err=True)
        raise typer.Exit(1) from None


def open_database() -> None:
    from outsift.base.logs import configure_logs
    from outsift.storage.schema import migrate

    configure_logs()
    migrate()
