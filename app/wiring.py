"""From settings to the parts that several commands share. Each is imported only when it is asked for."""

from typing import TYPE_CHECKING

from app.settings import Settings
from sandbox.backends.choose import choose_backend
from sandbox.backends.interface import Backend

if TYPE_CHECKING:
    from app.store.database import Database


def open_backend(settings: Settings) -> Backend:
    return choose_backend(
        settings.sandbox,
        home=settings.make_home(),
        image=settings.sandbox_image,
        setup_network=settings.setup_network,
        images=settings.sandbox_images,
    )


def open_database(settings: Settings) -> "Database":
    from app.store.database import Database

    return Database(
        settings.make_home(), settings.database_url.get_secret_value() if settings.database_url else None
    )
