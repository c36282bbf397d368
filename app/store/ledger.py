"""One run's recorded steps, as `agents.journal` needs them."""

from dataclasses import asdict

import sqlalchemy as sa

from agents.journal import Spend
from app.store.database import Database
from app.store.schema import steps


class StoredLedger:
    def __init__(self, database: Database, run_id: str) -> None:
        self._database = database
        self._run_id = run_id

    def read(self, name: str) -> str | None:
        query = sa.select(steps.c.value).where(steps.c.run_id == self._run_id, steps.c.name == name)
        with self._database.reading() as connection:
            value: str | None = connection.scalar(query)
        return value

    def write(self, name: str, value: str, spend: Spend) -> None:
        with self._database.writing() as connection:
            connection.execute(
                steps.insert(), {"run_id": self._run_id, "name": name, "value": value, **asdict(spend)}
            )

    def spent(self) -> Spend:
        sums = (
            sa.func.coalesce(sa.func.sum(steps.c[field]), 0) for field in ("cost_usd", "calls", "seconds")
        )
        with self._database.reading() as connection:
            return Spend(*connection.execute(sa.select(*sums).where(steps.c.run_id == self._run_id)).one())
