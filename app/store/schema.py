"""The tables as they are today. Every change to them needs a migration beside it."""

import sqlalchemy as sa

ACTIVE = ("queued", "running")
_IS_ACTIVE = sa.text("state IN ('queued', 'running')")

metadata = sa.MetaData()

deliveries = sa.Table(
    "deliveries",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("received_at", sa.Double, nullable=False),
)

runs = sa.Table(
    "runs",
    metadata,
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
    # The order, as JSON, with the issue as it stood then. Null for a local run.
    sa.Column("request", sa.Text),
    sa.Column("labelled_at", sa.Double),
    # An issue opened with the label is announced twice. True until the second delivery has come.
    sa.Column("awaits_twin", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("dispatched", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("comment_id", sa.BigInteger),
    sa.Column("pull_request", sa.String),
    sa.Column("outcome", sa.Text),
    sa.Column("kind", sa.String, nullable=False, server_default="fix"),
    # The sum over its steps.
    sa.Column("cost_usd", sa.Double, nullable=False, server_default="0"),
    # What waits for `/agent-fix approve`, as JSON.
    sa.Column("held", sa.Text),
    # The final text of its comment.
    sa.Column("last_word", sa.Text),
    sa.Index("ix_runs_issue", "namespace", "issue"),
    sa.Index(
        "one_active_run",
        "namespace",
        "issue",
        unique=True,
        sqlite_where=_IS_ACTIVE,
        postgresql_where=_IS_ACTIVE,
    ),
)

steps = sa.Table(
    "steps",
    metadata,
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

episodes = sa.Table(
    "episodes",
    metadata,
    sa.Column("namespace", sa.String, primary_key=True),
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("forgotten", sa.Boolean, nullable=False),
    sa.Column("part_of", sa.String),
    # Copied from the episode, so that recall reads only a few episodes whole.
    sa.Column("fate", sa.String),
    sa.Column("issue", sa.BigInteger),
    sa.Column("as_of", sa.Double),
    sa.Column("keywords", sa.Text),
    sa.Column("episode", sa.Text),
)

repositories = sa.Table(
    "repositories",
    metadata,
    sa.Column("namespace", sa.String, primary_key=True),
    sa.Column("name", sa.String, nullable=False),
    # Null for a local repository.
    sa.Column("installation_id", sa.BigInteger),
    sa.Column("polled_at", sa.Double),
    sa.Column("backfilled", sa.Boolean, nullable=False, server_default=sa.false()),
)

chores = sa.Table(
    "chores",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("kind", sa.String, nullable=False),
    sa.Column("namespace", sa.String, nullable=False),
    sa.Column("installation_id", sa.BigInteger, nullable=False),
    sa.Column("repo_id", sa.BigInteger, nullable=False),
    sa.Column("number", sa.BigInteger, nullable=False),
    sa.Column("failures", sa.Integer, nullable=False),
    sa.Column("due_at", sa.Double, nullable=False),
)

# By UTC day.
spending = sa.Table(
    "spending",
    metadata,
    sa.Column("day", sa.Date, primary_key=True),
    sa.Column("namespace", sa.String, primary_key=True),
    sa.Column("cost_usd", sa.Double, nullable=False),
)

# The bot's own pull requests.
pulls = sa.Table(
    "pulls",
    metadata,
    sa.Column("namespace", sa.String, primary_key=True),
    sa.Column("branch", sa.String, primary_key=True),
    sa.Column("run_id", sa.String, nullable=False),
    sa.Column("issue", sa.Integer, nullable=False),
    sa.Column("base_branch", sa.String, nullable=False),
    # `reserved` until it is opened; then `open`, `merged` or `closed`.
    sa.Column("state", sa.String, nullable=False),
    sa.Column("number", sa.Integer),
    sa.Column("url", sa.String),
    sa.Column("opened_at", sa.Double, nullable=False),
    sa.Column("closed_at", sa.Double),
    # The fix as last proven, as JSON.
    sa.Column("fix", sa.Text),
    # The runs that have used the model on it since, as JSON.
    sa.Column("tries", sa.Text, nullable=False, server_default="[]"),
    sa.Index("ix_pulls_number", "namespace", "number"),
)

# What is asked of the bot besides a label.
requests = sa.Table(
    "requests",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("namespace", sa.String, nullable=False),
    # Names the act, which GitHub may announce several times.
    sa.Column("key", sa.String, nullable=False),
    # Zero until it has been vetted.
    sa.Column("issue", sa.Integer, nullable=False),
    # `new` until its sender is authorised; `waiting` until the issue has no other run; then `done`.
    sa.Column("state", sa.String, nullable=False, index=True),
    # As JSON: the event while it is new, and the order while it waits.
    sa.Column("event", sa.Text),
    sa.Column("due_at", sa.Double, nullable=False),
    sa.Column("received_at", sa.Double, nullable=False),
    sa.UniqueConstraint("namespace", "key", name="one_request_per_act"),
)
