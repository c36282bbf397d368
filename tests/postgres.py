"""A private PostgreSQL server, and a fresh database on it for each test."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa


def programs():
    """The folder that holds `pg_ctl`, which Debian keeps off the path."""
    found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
    return found and Path(found).parent


@contextmanager
def server(programs):
    """Yields its URL. It listens only on a socket in its own folder."""
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory(prefix="agent-fix-postgres-") as folder:

        def control(*args):
            command = [programs / "pg_ctl", "--silent", f"--pgdata={folder}/data", *args]
            subprocess.run(command, cwd=folder, user=user, check=True)

        if user:
            shutil.chown(folder, user)
        control("init", "-o", "--username=test --auth=trust --encoding=UTF8 --no-locale --no-sync")
        control("start", f"--log={folder}/log", "-o", f"-F -h '' -k {folder}")
        try:
            yield f"postgresql://test@/postgres?host={folder}"
        finally:
            control("stop", "--mode=immediate")


@contextmanager
def database(server_url):
    url, name = sa.make_url(server_url).set(drivername="postgresql+psycopg"), f"test_{secrets.token_hex(6)}"
    with sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool).connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        try:
            yield url.set(database=name).render_as_string(hide_password=False)
        finally:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
