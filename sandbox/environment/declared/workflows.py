"""The Linux jobs of GitHub Actions workflows, each for one plain choice from its matrix."""

import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from sandbox.backends.interface import REPO
from sandbox.environment.declared.commands import add_commands
from sandbox.environment.declared.expressions import Context, as_text, fill, holds
from sandbox.environment.declared.job import Job
from sandbox.environment.declared.servers import container_service, named_service, published_port
from sandbox.environment.declared.shell import parse_script, resolve
from sandbox.environment.declared.tools import image_version
from sandbox.environment.files import Files, Table, items, lookup, table

COPILOT = ".github/workflows/copilot-setup-steps.y"
_WORKFLOW = re.compile(r"\.(github|gitea|forgejo)/workflows/[^/]+\.ya?ml")
_ELSEWHERE = re.compile(r"windows|macos|darwin|pypy|graalpy", re.IGNORECASE)
_VERSION_INPUT = re.compile(r"(\w+)[-_]version")
_SAVED_VARIABLE = re.compile(r"\w+=.*")
_MAX_DEPTH = 3
_RUN = {
    "github": {"workspace": REPO, "event_name": "pull_request", "ref": "refs/pull/1/merge"},
    "runner": {"os": "Linux", "arch": "X64", "temp": "/tmp"},
}


def read_workflows(files: Files) -> list[Job]:
    """Those that judge a pull request come first."""

    def rank(path: str) -> tuple[bool, bool]:
        events = files.yaml(path).get("on")
        names = [events] if isinstance(events, str) else [*table(events), *items(events)]
        is_routine = any(name in ("pull_request", "push", "workflow_call") for name in names)
        return not is_routine, not re.search(r"test|\bci\b", path)

    paths = list(filter(_WORKFLOW.fullmatch, files.entries))
    files.read_ahead(paths)
    return [job for path in sorted(paths, key=rank) for job in _jobs(files, path, {}, _MAX_DEPTH)]


def _jobs(files: Files, path: str, given: Mapping[str, str], depth: int) -> Iterator[Job]:
    workflow = files.yaml(path)
    inputs = _defaults(table(workflow, "on", "workflow_call")) | dict(given)
    for name, value in table(workflow, "jobs").items():
        definition = table(value)
        rows = _matrix(table(definition, "strategy", "matrix"))
        context = {**_RUN, "inputs": inputs, "matrix": rows[0]}
        called = as_text(definition.get("uses"))
        if called.startswith("./") and depth:
            yield from _jobs(files, called[2:], _filled(definition.get("with"), context), depth - 1)
        elif not _ELSEWHERE.search(fill(definition.get("runs-on"), context)):
            job = Job(path, is_for_tests="test" in f"{path} {name}".lower())
            yield _JobReader(files, job, rows).read(workflow, definition, context)


def _matrix(matrix: Table) -> list[Table]:
    """The first value of each axis, and then a row for each other value: enough to see every version."""

    def is_plain(value: Any) -> bool:
        parts = value.values() if isinstance(value, dict) else [value]
        return not any(_ELSEWHERE.search(as_text(part)) for part in parts)

    axes = {name: list(filter(is_plain, items(values))) or items(values) for name, values in matrix.items()}
    included: list[Table] = [row for row in axes.pop("include", []) if isinstance(row, dict)]
    axes.pop("exclude", None)
    first = {name: values[0] for name, values in axes.items() if values}
    if not first:
        return included or [{}]
    chosen = dict(first)
    for row in included:
        if all(as_text(first[name]) == as_text(value) for name, value in row.items() if name in first):
            chosen |= row
    others = [{name: value} for name, values in axes.items() for value in values[1:]]
    return [chosen, *(chosen | row for row in [*others, *included])]


def _defaults(definition: Table) -> dict[str, str]:
    return {name: as_text(lookup(each, "default")) for name, each in table(definition, "inputs").items()}


def _filled(values: Any, context: Context) -> dict[str, str]:
    return {name: fill(value, context) for name, value in table(values).items()}


class _JobReader:
    def __init__(self, files: Files, job: Job, rows: list[Table]) -> None:
        self._files = files
        self._rows = rows
        self._job = job
        self._env: dict[str, str] = {}

    def read(self, workflow: Table, definition: Table, context: Context) -> Job:
        context = {**context, "env": self._env}
        container = definition.get("container")
        for scope in (workflow, definition, container):
            self._env.update(_filled(lookup(scope, "env"), context))
        if tool := image_version(fill(lookup(container, "image") or container, context)):
            self._job.add_version(*tool)
        for name, service in table(definition, "services").items():
            image = fill(lookup(service, "image"), context)
            ports = [] if container else [fill(port, context) for port in items(service, "ports")]
            variables = _filled(lookup(service, "env"), context)
            self._job.add_service(container_service(image, variables, published_port(ports), [name]), image)
        run = table(workflow, "defaults", "run") | table(definition, "defaults", "run")
        self._steps(items(definition, "steps"), context, run.get("working-directory"), _MAX_DEPTH)
        self._job.env = self._env
        return self._job

    def _steps(self, steps: list[Any], context: Context, default_folder: Any, depth: int) -> None:
        for step in map(table, steps):
            if not holds(step.get("if"), context):
                continue
            env = self._env | _filled(step.get("env"), context)
            own = {**context, "env": env}
            if "uses" in step:
                self._action(step, own, depth)
            elif re.match(r"(ba)?sh\b", as_text(step.get("shell", "bash"))):
                folder = fill(step.get("working-directory", default_folder), own)
                self._run(fill(step.get("run"), own), resolve("", folder), env)

    def _run(self, script: str, folder: str, env: Mapping[str, str]) -> None:
        for command in parse_script(script, folder, env):
            if "GITHUB_ENV" in command.text:
                for line in filter(_SAVED_VARIABLE.fullmatch, command.words[1:]):
                    name, _, value = line.partition("=")
                    self._env[name] = value
            else:
                add_commands(self._job, self._files, [command])

    def _action(self, step: Table, context: Context, depth: int) -> None:
        """A local composite action is read like the job's own steps. Of any other, the inputs tell facts."""
        action = as_text(step["uses"]).partition("@")[0]
        given = _filled(step.get("with"), context)
        for name, value in table(step, "with").items():
            if tool := _VERSION_INPUT.fullmatch(name):
                for row in self._rows:
                    self._job.add_version(tool[1], fill(value, {**context, "matrix": row}))
        if action.startswith("./"):
            folder = resolve("", action)
            paths = (resolve(folder, name) for name in ("action.yml", "action.yaml"))
            definition = next(filter(None, map(self._files.yaml, paths)), {})
            github = {**context["github"], "action_path": f"{REPO}/{folder}"}
            inner = {**context, "github": github, "inputs": _defaults(definition) | given}
            self._steps(items(definition, "runs", "steps") if depth else [], inner, None, depth - 1)
        elif "apt" in re.split(r"[-/]", action):
            self._job.apt += given.get("packages", "").split()
        elif "compose" in action:
            options = [word for file in given.get("compose-file", "").split() for word in ("-f", file)]
            words = ["docker", "compose", *options, "up", *given.get("services", "").split()]
            self._run(shlex.join(words), "", context["env"])
        elif service := named_service(action.partition("/")[2], given):
            self._job.add_service(service)
        elif script := given.get("run") or given.get("command") or given.get("coverageCommand"):
            # Actions that retry a command, or give it a display.
            self._run(script, resolve("", given.get("working-directory", "")), context["env"])
