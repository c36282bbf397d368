"""Indexes for the dashboard and the metrics."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_index("ix_runs_listing", "runs", ["number", "state", "repository", "issue"])
    op.create_index("ix_runs_ending", "runs", ["state", "finished_at", "created_at"])
    op.create_index("ix_pulls_ending", "pulls", ["state", "closed_at"])
