"""The server's routes besides the receiver's."""

from collections.abc import Callable

import sqlalchemy as sa
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from app.settings import Settings
from app.store.database import Database


def add_pages(app: Starlette, settings: Settings, database: Database, wake: Callable[[], None]) -> None:
    """`wake` is called when a run has been queued or cancelled."""

    def ready(_: Request) -> Response:
        try:
            with database.reading() as connection:
                connection.execute(sa.select(1))
        except sa.exc.DBAPIError:
            return PlainTextResponse("The database does not answer.", 503)
        return PlainTextResponse("ready")

    app.add_route("/readyz", ready)
