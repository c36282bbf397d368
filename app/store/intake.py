"""From deliveries to runs and chores. They repeat, and come in any order; each takes one transaction."""

import time
from typing import Any

import sqlalchemy as sa

from app.store.chores import Chore, ask, ask_for_backfill
from app.store.database import Database
from app.store.repositories import enrol
from app.store.runs import new_run_id
from app.store.schema import ACTIVE, chores, deliveries, repositories, runs
from webhooks.events import Changed, Event, Installed, Labelled, Repo, Uninstalled, Withdrawn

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
        match event:
            case Labelled():
                _labelled(connection, event)
            case Withdrawn():
                _withdrawn(connection, event)
            case Changed():
                _changed(connection, event)
            case Installed():
                _installed(connection, event)
            case Uninstalled():
                _uninstalled(connection, event)


def _labelled(connection: sa.Connection, event: Labelled) -> None:
    enrol(connection, namespace_of(event.repo.id), event.repo.full_name, event.installation_id)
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


def _changed(connection: sa.Connection, event: Changed) -> None:
    where = namespace_of(event.repo.id), event.installation_id, event.repo.id
    # The App may have been installed before this server was there to hear of it.
    enrol(connection, namespace_of(event.repo.id), event.repo.full_name, event.installation_id)
    ask(
        connection,
        Chore("pull", *where, event.pull_request) if event.pull_request else Chore("refresh", *where),
    )
    ask_for_backfill(connection, *where)


def _installed(connection: sa.Connection, event: Installed) -> None:
    for repo in event.repos:
        _changed(connection, Changed(installation_id=event.installation_id, repo=repo))


def _uninstalled(connection: sa.Connection, event: Uninstalled) -> None:
    """A repository that has moved to another installation meanwhile is left alone."""
    listed = sa.select(repositories.c.namespace).where(
        repositories.c.installation_id == event.installation_id
    )
    namespaces = set(connection.scalars(listed))
    if event.repos is not None:
        namespaces &= {namespace_of(repo.id) for repo in event.repos}
    for namespace in sorted(namespaces):
        ended = {"state": "cancelled", "reason": "The App was uninstalled.", "finished_at": time.time()}
        connection.execute(
            runs.update().where(runs.c.namespace == namespace, runs.c.state.in_(ACTIVE)).values(ended)
        )
        connection.execute(repositories.delete().where(repositories.c.namespace == namespace))
        connection.execute(chores.delete().where(chores.c.namespace == namespace))
        ask(connection, Chore("erase", namespace))


def _last_run(connection: sa.Connection, repo: Repo, number: int) -> _Row | None:
    query = sa.select(runs.c.id, runs.c.state, runs.c.request, runs.c.labelled_at, runs.c.awaits_twin).where(
        runs.c.namespace == namespace_of(repo.id), runs.c.issue == number
    )
    return connection.execute(query.order_by(runs.c.number.desc()).limit(1)).first()


def _update(connection: sa.Connection, run: _Row, **values: object) -> None:
    connection.execute(runs.update().where(runs.c.id == run.id).values(values))
