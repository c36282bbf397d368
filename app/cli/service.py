"""The commands that run until they are stopped."""

from typing import Annotated

import typer

from app.cli.terminal import failing_as

commands = typer.Typer()


@commands.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
) -> None:
    """Receive GitHub's deliveries at /webhook, and work on them."""
    with failing_as(as_json=False):
        from app import server
        from app.settings import load_settings

        server.serve(load_settings(), host, port)
