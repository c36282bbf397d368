"""Work on a repository that no run waits for. A chore stays in its table until it is done."""

import secrets
import time
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, fields
from typing import Literal

import sqlalchemy as sa

from app.store.database import Database
from app.store.schema import chores, repositories

Kind = Literal["refresh", "pull", "backfill", "erase", "conflicts", "label"]
_LEASE = 600
"""Seconds after which a chore that was claimed, by a process that then died, is claimed again."""


@dataclass(frozen=True)
class Chore:
    kind: Kind
    namespace: str
    installation_id: int = 0
    repo_id: int = 0
    """Both are zero in an erasure, which asks nothing of GitHub."""
    number: int = 0
    """The pull request; or, in a backfill, how many pages are done."""
    failures: int = 0
    id: str = field(default_factory=lambda: secrets.token_hex(8))


def ask(connection: sa.Connection, chore: Chore) -> None:
    """It replaces one like it, so that a burst of pushes costs one refresh, after the last of them."""
    connection.execute(chores.delete().where(_like(chore), chores.c.number == chore.number))
    connection.execute(chores.insert(), {**asdict(chore), "due_at": time.time()})


def ask_for_backfill(connection: sa.Connection, namespace: str, installation_id: int, repo_id: int) -> None:
    """Unless it is done or under way, or the App has been uninstalled."""
    chore = Chore("backfill", namespace, installation_id, repo_id)
    lacking = sa.select(repositories).where(repositories.c.namespace == namespace, ~repositories.c.backfilled)
    if connection.scalar(lacking) and not connection.scalar(sa.select(chores.c.id).where(_like(chore))):
        ask(connection, chore)


class Chores:
    def __init__(self, database: Database) -> None:
        self._database = database

    def next(self, busy: Collection[str]) -> Chore | None:
        """Claim the one that has been due for longest.

        Nothing is erased from under a run in a `busy` namespace. If the App is installed again meanwhile, the
        new chores wait behind the erasure.
        """
        erasing = sa.select(chores.c.namespace).where(chores.c.kind == "erase").correlate(None)
        held_up = sa.case(
            (chores.c.kind == "erase", chores.c.namespace.in_(busy)), else_=chores.c.namespace.in_(erasing)
        )
        query = sa.select(*(chores.c[column.name] for column in fields(Chore)))
        query = query.where(chores.c.due_at <= time.time(), ~held_up).order_by(chores.c.due_at).limit(1)
        with self._database.reading() as connection:
            row = connection.execute(query).first()
        if not row:
            return None
        claim = chores.update().where(chores.c.id == row.id, chores.c.due_at <= time.time())
        with self._database.writing() as connection:
            claimed = connection.execute(claim.values(due_at=time.time() + _LEASE)).rowcount
        return Chore(*row) if claimed else None

    def postpone(self, chore: Chore, seconds: float) -> None:
        """Record its progress and failures, and send it to the back of the queue."""
        values = {"number": chore.number, "failures": chore.failures, "due_at": time.time() + seconds}
        with self._database.writing() as connection:
            connection.execute(chores.update().where(chores.c.id == chore.id).values(values))

    def finish(self, chore: Chore, *, done: bool = True) -> None:
        with self._database.writing() as connection:
            still_wanted = connection.execute(chores.delete().where(chores.c.id == chore.id)).rowcount
            if done and still_wanted and chore.kind == "backfill":
                ours = repositories.c.namespace == chore.namespace
                connection.execute(repositories.update().where(ours).values(backfilled=True))


def _like(chore: Chore) -> sa.ColumnElement[bool]:
    return (chores.c.namespace == chore.namespace) & (chores.c.kind == chore.kind)
