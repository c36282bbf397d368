"""The commands that get an installation going."""

from typing import Annotated

import typer

from app.cli.terminal import failing_as

commands = typer.Typer()


@commands.command()
def setup(
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", help="The server's public address. Without one, it will poll."),
    ] = None,
    org: Annotated[
        str | None, typer.Option(metavar="NAME", help="The organisation that owns the repositories.")
    ] = None,
    github: Annotated[str | None, typer.Option(metavar="URL", help="An Enterprise Server's address.")] = None,
) -> None:
    """Register the GitHub App in a browser, and store its credentials in this folder."""
    with failing_as(as_json=False):
        from app.cli import setup

        setup.main(url, org, github)


@commands.command()
def doctor(as_json: Annotated[bool, typer.Option("--json", help="Print one JSON value.")] = False) -> None:
    """Check the settings, the App, the model, the database and the sandbox, and say how to mend each."""
    with failing_as(as_json, healthy=False, findings=[]):
        from app.cli import doctor

        raise typer.Exit(doctor.main(as_json))
