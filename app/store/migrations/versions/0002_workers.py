"""Workers, and which of them has each run."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "workers",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("seen_at", sa.Double, nullable=False),
        sa.Column("timeout", sa.Double, nullable=False),
    )
    op.create_table(
        "claims",
        sa.Column("run_id", sa.String, primary_key=True),
        sa.Column("worker", sa.String),
        sa.Column("attempt", sa.Integer, nullable=False),
        sa.Column("mishaps", sa.Integer, nullable=False),
        sa.Column("due_at", sa.Double, nullable=False),
    )
    op.create_table(
        "turns",
        sa.Column("namespace", sa.String, primary_key=True),
        sa.Column("turn", sa.BigInteger, nullable=False),
    )
