"""One repository's memory."""

import sqlalchemy as sa

from agents.context.memory import Episode
from app.store.database import Database
from app.store.schema import episodes


class Episodes:
    def __init__(self, database: Database, namespace: str) -> None:
        self._database = database
        self._namespace = namespace

    def all(self) -> list[Episode]:
        query = (
            sa.select(episodes.c.episode)
            .where(episodes.c.namespace == self._namespace)
            .order_by(episodes.c.id)
        )
        with self._database.reading() as connection:
            return [Episode.model_validate_json(stored) for stored in connection.scalars(query)]

    def put(self, key: str, episode: Episode) -> None:
        """Add an episode, or replace the one that has this key."""
        with self._database.writing() as connection:
            connection.execute(
                episodes.delete().where(episodes.c.namespace == self._namespace, episodes.c.id == key)
            )
            row = {"namespace": self._namespace, "id": key, "episode": episode.model_dump_json()}
            connection.execute(episodes.insert(), row)
