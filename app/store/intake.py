"""From deliveries to runs. Deliveries repeat, and come in any order; each is settled in one transaction."""

import time
from typing import Any

import sqlalchemy as sa

from app.store.database import Database
from app.store.runs import new_run_id
from app.store.schema import ACTIVE, deliveries, runs
from webhooks.events import Event, Labelled, Repo, Withdrawn

TWIN_SECONDS = 60
"""How far apart GitHub may date the `opened` and the `labeled` of an issue that was opened with the label."""

_Row = sa.Row[*tuple[Any, ...]]
_WITHDRAWALS = {
    "unlabelled": "The label was removed.",
    "closed": "The issue was closed.",
    "deleted": "The issue was deleted.",
    "transferred": "The issue was transferred.",
}


def namespace_of(repo_id: int) -> str:
    """What a repository's runs, memory and caches are filed under. Its name can change; its id cannot."""
    return f"github-{repo_id}"


def take_in(database: Database, delivery_id: str, event: Event) -> None:
    with database.writing() as connection:
        if connection.scalar(sa.select(deliveries.c.id).where(deliveries.c.id == delivery_id)):
            return
        connection.execute(deliveries.insert(), {"id": delivery_id, "received_at": time.time()})
        if isinstance(event, Labelled):
            _labelled(connection, event)
        else:
            _withdrawn(connection, event)


def _labelled(connection: sa.Connection, event: Labelled) -> None:
    at = event.at.timestamp()
    last = _last_run(connection, event.repo, event.issue.number)
    if last and (last.state in ACTIVE or _already_answered(last, event)):
        _update(connection, last, awaits_twin=False, labelled_at=max(at, last.labelled_at))
        return
    row = {
        "id": new_run_id(),
        "namespace": namespace_of(event.repo.id),
        "repository": event.repo.full_name,
        "issue": event.issue.number,
        "title": event.issue.title,
        "state": "queued",
        "created_at": time.time(),
        "request": event.model_dump_json(),
        "labelled_at": at,
        "awaits_twin": event.action == "opened",
    }
    connection.execute(runs.insert(), row)


def _already_answered(last: _Row, event: Labelled) -> bool:
    """Whether a finished run came from the same act, announced under its other name."""
    twin = last.awaits_twin and abs(event.at.timestamp() - last.labelled_at) <= TWIN_SECONDS
    return event.action == "opened" or (
        twin and Labelled.model_validate_json(last.request).sender == event.sender
    )


def _withdrawn(connection: sa.Connection, event: Withdrawn) -> None:
    last = _last_run(connection, event.repo, event.number)
    if not last or event.at.timestamp() < last.labelled_at:
        return
    _update(connection, last, awaits_twin=False)
    if last.state in ACTIVE:
        _update(
            connection, last, state="cancelled", reason=_WITHDRAWALS[event.reason], finished_at=time.time()
        )


def _last_run(connection: sa.Connection, repo: Repo, number: int) -> _Row | None:
    query = sa.select(runs.c.id, runs.c.state, runs.c.request, runs.c.labelled_at, runs.c.awaits_twin).where(
        runs.c.namespace == namespace_of(repo.id), runs.c.issue == number
    )
    return connection.execute(query.order_by(runs.c.number.desc()).limit(1)).first()


def _update(connection: sa.Connection, run: _Row, **values: object) -> None:
    connection.execute(runs.update().where(runs.c.id == run.id).values(values))
