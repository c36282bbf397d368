"""Which workers are alive, which of them has each run, and whose turn is next.

A run has a claim from when it is first taken until its last step is done, even if it is cancelled meanwhile.
"""

import time
from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa

from app.store.database import Database, insert_missing
from app.store.schema import ACTIVE, metadata, runs

workers = sa.Table(
    "workers",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    # By its own clock. Other workers only watch it change.
    sa.Column("seen_at", sa.Double, nullable=False),
    sa.Column("timeout", sa.Double, nullable=False),
)

claims = sa.Table(
    "claims",
    metadata,
    sa.Column("run_id", sa.String, primary_key=True),
    # Null while the run waits to be resumed, which may happen from `due_at`.
    sa.Column("worker", sa.String),
    sa.Column("attempt", sa.Integer, nullable=False),
    sa.Column("mishaps", sa.Integer, nullable=False),
    sa.Column("due_at", sa.Double, nullable=False),
)

# The repository with the highest number was served last.
turns = sa.Table(
    "turns",
    metadata,
    sa.Column("namespace", sa.String, primary_key=True),
    sa.Column("turn", sa.BigInteger, nullable=False),
)

_CLAIMED_RUNS = claims.join(runs, runs.c.id == claims.c.run_id)


@dataclass(frozen=True)
class Claim:
    run_id: str
    worker: str
    attempt: int
    """Rises whenever the run is taken, so that no two claims on it are alike."""
    mishaps: int
    """How often the run's worker died, or failed outside a step."""


@dataclass(frozen=True)
class Beat:
    worker: str
    seen_at: float
    timeout: float


class Workers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def beat(self, worker: str, timeout: float) -> list[Beat]:
        """Join, or say that this worker is still here. Returns the last beat of each of the others."""
        with self._database.writing() as connection:
            connection.execute(workers.delete().where(workers.c.id == worker))
            others = [Beat(*row) for row in connection.execute(sa.select(workers))]
            connection.execute(workers.insert(), {"id": worker, "seen_at": time.time(), "timeout": timeout})
        return others

    def ids(self) -> set[str]:
        with self._database.reading() as connection:
            return set(connection.scalars(sa.select(workers.c.id)))

    def bury(self, last: Beat, grace: float) -> list[str] | None:
        """The runs that it had, which may be taken in `grace` seconds. None if it has beaten again."""
        silent = workers.delete().where(workers.c.id == last.worker, workers.c.seen_at == last.seen_at)
        with self._database.writing() as connection:
            if not connection.execute(silent).rowcount:
                return None
            return _free(connection, claims.c.worker == last.worker, grace, mishap=True)

    def leave(self, worker: str) -> None:
        with self._database.writing() as connection:
            connection.execute(workers.delete().where(workers.c.id == worker))
            _free(connection, claims.c.worker == worker, 0, mishap=False)


class Claims:
    def __init__(self, database: Database) -> None:
        self._database = database

    def take(self, worker: str, avoid: Collection[str] = ()) -> Claim | None:
        """An interrupted run if there is one, or else the next in turn."""
        # An idle worker asks every second, and should not hold up the writers.
        with self._database.reading() as connection:
            if not (_interrupted(connection, avoid) or _next_in_turn(connection)):
                return None
        with self._database.writing() as connection:
            # Nobody would notice the death of a worker that has been buried already.
            if not connection.scalar(sa.select(workers.c.id).where(workers.c.id == worker)):
                return None
            if not (run_id := _interrupted(connection, avoid) or _admit_next(connection)):
                return None
            taken = (
                claims.update().filter_by(run_id=run_id).values(worker=worker, attempt=claims.c.attempt + 1)
            )
            return Claim(run_id, worker, *connection.execute(taken.returning(*_COUNTS)).one())

    def held_by(self, worker: str) -> list[Claim]:
        query = sa.select(claims.c.run_id, claims.c.worker, *_COUNTS).where(claims.c.worker == worker)
        with self._database.reading() as connection:
            return [Claim(*row) for row in connection.execute(query)]

    def holds(self, claim: Claim) -> bool:
        return claim in self.held_by(claim.worker)

    def set_aside(self, claim: Claim, seconds: float, *, mishap: bool) -> None:
        with self._database.writing() as connection:
            _free(connection, _is(claim), seconds, mishap=mishap)

    def finish(self, claim: Claim, reason: str = "The run's outcome could not be recorded.") -> None:
        """A run that is still active ends as an error, since it would be taken again and again."""
        failed = {"state": "error", "reason": reason, "finished_at": time.time()}
        with self._database.writing() as connection:
            if connection.execute(claims.delete().where(_is(claim))).rowcount:
                active = runs.c.id == claim.run_id, runs.c.state.in_(ACTIVE)
                connection.execute(runs.update().where(*active).values(failed))

    def namespaces(self) -> dict[str, str]:
        """That of every run that has begun and not ended, by run."""
        query = sa.select(runs.c.id, runs.c.namespace).select_from(_CLAIMED_RUNS)
        with self._database.reading() as connection:
            return {row.id: row.namespace for row in connection.execute(query)}

    def ended(self, among: Collection[str]) -> set[str]:
        """Those that are ids of runs on which no worker will work again."""
        over = runs.c.state.not_in(ACTIVE), runs.c.id.not_in(sa.select(claims.c.run_id))
        with self._database.reading() as connection:
            return set(connection.scalars(sa.select(runs.c.id).where(runs.c.id.in_(among), *over)))


_COUNTS = claims.c.attempt, claims.c.mishaps


def _is(claim: Claim) -> sa.ColumnElement[bool]:
    return sa.and_(
        claims.c.run_id == claim.run_id, claims.c.worker == claim.worker, claims.c.attempt == claim.attempt
    )


def _free(
    connection: sa.Connection, which: sa.ColumnElement[bool], seconds: float, *, mishap: bool
) -> list[str]:
    values = {"worker": None, "due_at": time.time() + seconds, "mishaps": claims.c.mishaps + int(mishap)}
    return list(connection.scalars(claims.update().where(which).values(values).returning(claims.c.run_id)))


def _interrupted(connection: sa.Connection, avoid: Collection[str]) -> str | None:
    due = claims.c.worker.is_(None), claims.c.due_at <= time.time(), claims.c.run_id.not_in(avoid)
    found: str | None = connection.scalar(
        sa.select(claims.c.run_id).where(*due).order_by(claims.c.due_at).limit(1)
    )
    return found


def _next_in_turn(connection: sa.Connection) -> tuple[str, str] | None:
    """The id and namespace of the oldest waiting run of the repository that has the fewest in progress.

    Between equals, the one that has gone longest without a turn wins. A run waits until a cancelled run
    of its issue has tidied up.
    """
    begun = sa.select(runs.c.namespace, runs.c.issue).select_from(_CLAIMED_RUNS).cte("begun")
    overlaps = sa.exists().where(begun.c.namespace == runs.c.namespace, begun.c.issue == runs.c.issue)
    waiting = sa.select(runs.c.namespace, sa.func.min(runs.c.number).label("number"))
    waiting = waiting.where(runs.c.state.in_(ACTIVE), runs.c.issue.is_not(None), ~overlaps)
    heads = waiting.group_by(runs.c.namespace).subquery()
    load = sa.select(sa.func.count()).where(begun.c.namespace == heads.c.namespace).scalar_subquery()
    turn = sa.select(turns.c.turn).where(turns.c.namespace == heads.c.namespace).scalar_subquery()
    query = sa.select(runs.c.id, runs.c.namespace).join(heads, heads.c.number == runs.c.number)
    row = connection.execute(query.order_by(load, sa.func.coalesce(turn, 0), runs.c.number).limit(1)).first()
    return (row.id, row.namespace) if row else None


def _admit_next(connection: sa.Connection) -> str | None:
    if not (found := _next_in_turn(connection)):
        return None
    run_id, namespace = found
    connection.execute(claims.insert(), {"run_id": run_id, "attempt": 0, "mishaps": 0, "due_at": 0})
    connection.execute(runs.update().where(runs.c.id == run_id).values(dispatched=True))
    latest = connection.scalar(sa.select(sa.func.max(turns.c.turn))) or 0
    insert_missing(connection, turns, [{"namespace": namespace, "turn": 0}])
    connection.execute(turns.update().where(turns.c.namespace == namespace).values(turn=latest + 1))
    return run_id
