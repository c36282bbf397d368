"""How workers share the runs, and what they keep."""

from pydantic import PositiveInt

from app.settings.fields import Section


class WorkerSettings(Section):
    concurrency: PositiveInt = 2
