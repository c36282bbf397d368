"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "deliveries",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("received_at", sa.Double, nullable=False),
    )
    op.create_table(
        "runs",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("id", sa.String, nullable=False, unique=True),
        sa.Column("namespace", sa.String, nullable=False),
        sa.Column("repository", sa.String, nullable=False),
        sa.Column("issue", sa.Integer),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("state", sa.String, nullable=False, index=True),
        sa.Column("reason", sa.Text, nullable=False, server_default=""),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("finished_at", sa.Double),
        sa.Column("request", sa.Text),
        sa.Column("labelled_at", sa.Double),
        sa.Column("awaits_twin", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("dispatched", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("comment_id", sa.BigInteger),
        sa.Column("pull_request", sa.String),
        sa.Column("outcome", sa.Text),
        sa.Column("kind", sa.String, nullable=False, server_default="fix"),
        sa.Column("cost_usd", sa.Double, nullable=False, server_default="0"),
        sa.Column("held", sa.Text),
    )
    active = sa.text("state IN ('queued', 'running')")
    op.create_index("ix_runs_issue", "runs", ["namespace", "issue"])
    op.create_index(
        "one_active_run",
        "runs",
        ["namespace", "issue"],
        unique=True,
        sqlite_where=active,
        postgresql_where=active,
    )
    op.create_table(
        "steps",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("run_id", sa.String, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("cost_usd", sa.Double, nullable=False),
        sa.Column("calls", sa.Integer, nullable=False),
        sa.Column("seconds", sa.Double, nullable=False),
        sa.Column("value", sa.Text, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.UniqueConstraint("run_id", "name", name="one_record_per_step"),
    )
    op.create_table(
        "episodes",
        sa.Column("namespace", sa.String, primary_key=True),
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("forgotten", sa.Boolean, nullable=False),
        sa.Column("part_of", sa.String),
        sa.Column("fate", sa.String),
        sa.Column("issue", sa.BigInteger),
        sa.Column("as_of", sa.Double),
        sa.Column("keywords", sa.Text),
        sa.Column("episode", sa.Text),
    )
    op.create_table(
        "repositories",
        sa.Column("namespace", sa.String, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("installation_id", sa.BigInteger),
        sa.Column("polled_at", sa.Double),
        sa.Column("backfilled", sa.Boolean, nullable=False, server_default=sa.false()),
    )
    op.create_table(
        "chores",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("namespace", sa.String, nullable=False),
        sa.Column("installation_id", sa.BigInteger, nullable=False),
        sa.Column("repo_id", sa.BigInteger, nullable=False),
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("due_at", sa.Double, nullable=False),
    )
    op.create_table(
        "spending",
        sa.Column("day", sa.Date, primary_key=True),
        sa.Column("namespace", sa.String, primary_key=True),
        sa.Column("cost_usd", sa.Double, nullable=False),
    )
    op.create_table(
        "pulls",
        sa.Column("namespace", sa.String, primary_key=True),
        sa.Column("branch", sa.String, primary_key=True),
        sa.Column("run_id", sa.String, nullable=False),
        sa.Column("issue", sa.Integer, nullable=False),
        sa.Column("base_branch", sa.String, nullable=False),
        sa.Column("state", sa.String, nullable=False),
        sa.Column("number", sa.Integer),
        sa.Column("url", sa.String),
        sa.Column("opened_at", sa.Double, nullable=False),
        sa.Column("closed_at", sa.Double),
        sa.Column("fix", sa.Text),
        sa.Column("tries", sa.Text, nullable=False, server_default="[]"),
        sa.Index("ix_pulls_number", "namespace", "number"),
    )
    op.create_table(
        "requests",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("namespace", sa.String, nullable=False),
        sa.Column("key", sa.String, nullable=False),
        sa.Column("issue", sa.Integer, nullable=False),
        sa.Column("state", sa.String, nullable=False, index=True),
        sa.Column("event", sa.Text),
        sa.Column("due_at", sa.Double, nullable=False),
        sa.Column("received_at", sa.Double, nullable=False),
        sa.UniqueConstraint("namespace", "key", name="one_request_per_act"),
    )
