"""The `outsift` command. Each command imports what it needs, so that none pays for another's libraries."""

import typer

from outsift.cli import backup, check, scan, serve, simulate, user

cli = typer.Typer(
    help="Finds the records that don't belong. Settings come from OUTSIFT_* variables.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (serve.serve, serve.worker, scan.scan, check.check, simulate.simulate, backup.backup, backup.restore):
    cli.command()(command)

people = typer.Typer(help="Manage people.", no_args_is_help=True)
people.command("add")(user.add_user)
people.command("link")(user.new_link)
cli.add_typer(people, name="user")
