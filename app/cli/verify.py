"""`agent-fix verify`."""

import secrets
from contextlib import closing
from pathlib import Path

from app.cli.files import namespace_of, read_patch
from app.cli.reports import show_backend, show_verdict
from app.cli.terminal import COULD_NOT, NO_FIX, SUCCESS, Ticker, print_json
from app.settings import load_settings
from app.wiring import open_backend
from sandbox.config import load_config
from sandbox.environments.environment import prepare_environment
from sandbox.gate.gate import Gate
from sandbox.repository import Repository


def main(repo: Path, patch_file: Path, revision: str, allow_changed_tests: bool, as_json: bool) -> int:
    settings, patch, ticker, namespace = load_settings(), read_patch(patch_file), Ticker(), namespace_of(repo)
    with Repository.borrow(repo) as repository:
        base = repository.commit(revision)
        config, tree = load_config(repository, base), repository.apply(base, patch)
        backend = open_backend(settings)
        show_backend(backend, ticker)
        with closing(backend.fleet(secrets.token_hex(6))) as fleet:
            environment = prepare_environment(
                fleet, repository, base, config, namespace=namespace, progress=ticker.detail
            )
            cache = settings.cache(namespace, "gate")
            gate = Gate(repository, base, config, environment, cache=cache, progress=ticker.detail)
            verdict = gate.verify(tree, allow_changed_tests=allow_changed_tests)
    if as_json:
        print_json(verdict.model_dump(mode="json"))
    else:
        show_verdict(verdict)
    return {"verified": SUCCESS, "rejected": NO_FIX, "error": COULD_NOT}[verdict.verdict]
