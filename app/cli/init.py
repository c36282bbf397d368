"""`agent-fix init`."""

import re
from dataclasses import replace
from pathlib import Path

from app.cli.first_config import compose
from app.cli.gate import open_ladder
from app.cli.reports import show_health
from app.cli.terminal import NO_FIX, SUCCESS, Ticker, print_json, say
from app.settings import load_settings
from app.wiring import open_database
from sandbox.common.errors import JobError, RepositoryError
from sandbox.config import CONFIG_PATH, parse_config
from sandbox.environment.diagnosis import last_error
from sandbox.environment.prepare import Environment
from sandbox.gate.gate import Gate
from sandbox.gate.verdict import Health
from sandbox.git.command import git
from sandbox.git.repository import Repository
from sandbox.ladder import Ladder, Trial


def main(repo: Path, revision: str, as_json: bool, repair: bool) -> int:
    ticker = Ticker()
    with Repository.borrow(repo) as repository:
        base = repository.commit(revision)
        file = _config_file(repo)
        # The working copy's, so that a setting can be tried before it is committed.
        existing = _read(file) if file else repository.read(base, CONFIG_PATH)
        with open_ladder(repository, base, parse_config(existing or b""), ticker) as ladder:
            trial = ladder.climb()
            if repair and (problem := trial.problem or _health(trial).problem):
                trial = _repair(ladder, replace(trial, problem=problem), ticker) or trial
            gate, environment = trial.ready()
            health = _health(trial)
            text = trial.settings if trial.repaired else None
            if text is None and existing is None:
                text = compose(ladder.discovery, environment, gate.runners, health)
    written = file if existing is None else None
    if text and written:
        _write(written, text)
    if as_json:
        _print_facts(gate, environment, health, text)
    else:
        show_health(health, environment, gate.runners)
        _say_what_was_written(text, written)
    return NO_FIX if health.problem else SUCCESS


def _repair(ladder: Ladder, trial: Trial, ticker: Ticker) -> Trial | None:
    """None if the model does no better, since the first trial shows the repository's own problem."""
    from app.runs.solve import repair_environment  # Imported late, since it loads the model's client.

    settings = load_settings()
    ticker.stage("Asking a model to repair the environment")
    last = repair_environment(ladder, trial, settings, open_database(settings), ticker.detail)
    return None if last.problem else last


def _health(trial: Trial) -> Health:
    health = trial.ready()[0].health()
    if health.failing and not (health.passed or health.problem):
        # The gate would go on, since a fix may mend them. It is far likelier that set-up lacks something.
        advice = f"Supply what they lack under [environment] in {CONFIG_PATH}."
        cause = trial.problem or f"One ends with: {last_error(trial.log)}\n{advice}"
        return health.model_copy(update={"problem": f"No test passes. {cause}"})
    return health


def _print_facts(gate: Gate, environment: Environment, health: Health, text: str | None) -> None:
    print_json(
        {
            "healthy": not health.problem,
            "reason": health.problem or "",
            "environment": environment.summary,
            "runners": {re.sub(r"^(?=#|$)", ".", name): runner for name, runner in gate.runners.items()},
            **health.model_dump(include={"passed", "skipped", "failing", "offline", "seconds"}),
            "services": environment.services,
            "not_run": [each.model_dump() for each in environment.not_run],
            "notes": environment.notes,
            "config": text,
        }
    )


def _say_what_was_written(text: str | None, file: Path | None) -> None:
    if text is None:
        say(f"\nThese are the results with your {CONFIG_PATH}, which was left as it is.")
    elif file:
        say(f"\nWrote {file}. Commit it to the default branch.")
    else:
        say(f"\nFor {CONFIG_PATH}:\n\n{text}")


def _config_file(repo: Path) -> Path | None:
    """None for a bare repository."""
    try:
        top = git(repo, "rev-parse", "--show-toplevel")
    except RepositoryError:
        return None
    return Path(top.decode(errors="surrogateescape").rstrip("\n"), CONFIG_PATH)


def _read(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise JobError(f"Cannot read {file}: {error.strerror}.") from None


def _write(file: Path, text: str) -> None:
    try:
        file.parent.mkdir(exist_ok=True)
        with file.open("x", encoding="utf-8") as new:
            new.write(text)
    except OSError as error:
        raise JobError(f"Cannot write {file}: {error.strerror}. It would have held:\n\n{text}") from None
