"""The repositories that have a memory, and the names that people know them by."""

import sqlalchemy as sa

from app.store.database import Database, insert_missing
from app.store.schema import repositories


def enrol(connection: sa.Connection, namespace: str, name: str, installation_id: int | None = None) -> None:
    latest = {"name": name, "installation_id": installation_id}
    insert_missing(connection, repositories, [{"namespace": namespace, **latest}])
    connection.execute(repositories.update().where(repositories.c.namespace == namespace).values(latest))


def names(database: Database) -> dict[str, str]:
    """By namespace."""
    with database.reading() as connection:
        rows = connection.execute(sa.select(repositories).order_by(repositories.c.name))
        return {row.namespace: row.name for row in rows}
