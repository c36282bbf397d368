"""Opening the database, bringing its tables up to date, and transactions."""

import fcntl
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy.dialects import postgresql, sqlite

from sandbox.errors import ConfigError, JobError


class Database:
    def __init__(self, home: Path, url: str | None = None) -> None:
        self.url = _parse(url) if url else sa.URL.create("sqlite", database=str(home / "agent-fix.db"))
        self._sqlite = self.url.get_backend_name() == "sqlite"
        self._engine = sa.create_engine(self.url, pool_pre_ping=not self._sqlite, hide_parameters=True)
        # SQLite makes a blocked writer poll, with growing sleeps. Taking turns here is far quicker.
        self._turn = threading.Lock()
        if self._sqlite:
            sa.event.listen(self._engine, "connect", _tune)
        try:
            with (home / "migrate.lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                self._migrate()
        except sa.exc.DBAPIError as error:
            raise JobError(f"Cannot open the database {self.url}: {error.orig}") from None
        except CommandError:
            raise JobError(f"The database {self.url} was written by a newer agent-fix. Upgrade.") from None

    def reading(self) -> sa.Connection:
        return self._engine.connect()

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        with self._turn, self._engine.begin() as connection:
            if self._sqlite:
                # A transaction that starts by reading cannot wait for the write lock later.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option(
            "script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%")
        )
        with self.writing() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def insert_missing(connection: sa.Connection, table: sa.Table, rows: Sequence[Mapping[str, object]]) -> None:
    """Insert the rows whose key is new, though another process may be inserting the same ones."""
    insert = sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)
    connection.execute(insert.on_conflict_do_nothing(), rows)


def _parse(text: str) -> sa.URL:
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise ConfigError("AGENT_FIX_DATABASE_URL should look like sqlite:///PATH or postgresql://HOST/NAME.")


def _tune(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None
    connection.execute("PRAGMA busy_timeout = 30000")
    connection.execute("PRAGMA journal_mode = WAL")
    # GitHub never sends a delivery again, so one that was answered must survive a power cut.
    connection.execute("PRAGMA synchronous = FULL")
