"""`agent-fix serve`: the receiver and a worker, wired together."""

import fcntl
import os
import socket
import sys
from contextlib import suppress
from typing import NoReturn

import structlog
import uvicorn

from app.background import start_background
from app.github.client import GitHubApp
from app.job import Services
from app.settings import Settings
from app.solver import Solver
from app.store.intake import take_in
from app.web.site import add_pages
from app.wiring import open_backend, open_database
from app.worker import Worker
from sandbox.errors import JobError
from webhooks.events import Event
from webhooks.receiver import create_receiver

log = structlog.get_logger()


def serve(settings: Settings, host: str, port: int) -> NoReturn:
    settings.require("webhook_secret", "app_id", "private_key_file", "anthropic_api_key")
    assert settings.webhook_secret and settings.app_id
    _configure_logs(settings)
    github = GitHubApp(settings.app_id, settings.private_key(), settings.github_api_url)
    database, backend = open_database(settings), open_backend(settings)
    services = Services(settings, database, github, Solver(settings, database, backend))
    worker = Worker(services)

    def accept(delivery_id: str, event: Event) -> None:
        take_in(database, delivery_id, event)
        worker.wake()

    receiver = create_receiver(settings.webhook_secret.get_secret_value(), accept)
    add_pages(receiver, settings, database, worker.wake)
    _claim_home(settings)
    listener = _listen(host, port)
    worker.start()
    start_background(services, backend, worker.wake)
    if backend.unenforced:
        log.warning("This host cannot enforce every sandbox limit", unenforced=", ".join(backend.unenforced))
    address = f"[{host}]" if ":" in host else host
    log.info("Listening", url=f"http://{address}:{listener.getsockname()[1]}/webhook", sandbox=backend.name)
    config = uvicorn.Config(receiver, log_level="warning", ws="none", timeout_graceful_shutdown=5)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
    # Runs are not waited for. Their sandboxes die with this process, and the next one resumes them.
    os._exit(0)


def _claim_home(settings: Settings) -> None:
    """A second server would take the first one's runs for abandoned, and do their steps again."""
    lock = os.open(settings.home / "serve.lock", os.O_CREAT | os.O_RDWR, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise JobError(f"Another `agent-fix serve` is using {settings.home}.") from None


def _listen(host: str, port: int) -> socket.socket:
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen()
    except OSError as error:
        raise JobError(f"Cannot listen on {host}:{port}: {error.strerror}.") from None
    return listener


def _configure_logs(settings: Settings) -> None:
    """Readable lines on a terminal, JSON lines anywhere else."""
    draw = structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("iso"),
            structlog.processors.format_exc_info,
            lambda logger, level, entry: settings.redact(str(draw(logger, level, entry))),
        ],
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )
