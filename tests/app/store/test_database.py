from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from app.store.claims import metadata
from app.store.database import Database
from sandbox.errors import JobError


def test_the_migrations_build_the_schema(database):
    with database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_database_from_a_newer_version_is_refused(tmp_path):
    with closing(Database(tmp_path)) as database, database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(JobError, match="newer agent-fix"):
        Database(tmp_path)


def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    (tmp_path / "notes").write_text("my notes\n" * 100)
    with pytest.raises(JobError, match=r"notes: file is not a database"):
        Database(tmp_path, f"sqlite:///{tmp_path}/notes")
    assert (tmp_path / "notes").read_text() == "my notes\n" * 100


@pytest.mark.parametrize("url", ["nonsense", "sqlite://", "mysql://user:hunter2@host/db"])
def test_a_wrong_url_is_explained_without_being_repeated(tmp_path, url):
    with pytest.raises(JobError, match="AGENT_FIX_DATABASE_URL") as raised:
        Database(tmp_path, url)
    assert "hunter2" not in str(raised.value)
