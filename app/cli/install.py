"""The commands that get an installation going."""

import typer

commands = typer.Typer()
