"""Known symptoms in the output of a failed set-up or test: what is missing, and what would supply it."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from sandbox.config import CONFIG_PATH
from sandbox.environment.changes import Changes
from sandbox.environment.declared.expressions import DUMMY_SECRET
from sandbox.environment.declared.servers import kind_of, named_service
from sandbox.environment.declared.variables import for_tests
from sandbox.environment.hosts import HOST, UNRESOLVED, unreached_hosts
from sandbox.environment.packages.catalog import from_log
from sandbox.environment.services.service import Service, missing_extensions, service_on_port
from sandbox.languages.ecosystems import ECOSYSTEMS

_MAX_TEXTS = 40
_MAX_NAMED = 8
_NAME = r"""[`'"$]?([A-Z][A-Z0-9]*_[A-Z0-9_]+)[`'"]?"""
_MISSING_VARIABLE = [
    re.compile(pattern)
    for pattern in (
        rf"(?:Error|Exception|Configured)\b.*?{_NAME}(?: env(?:ironment)? var\w*)? (?:is |was )?"
        r"(?:not (?:set|defined|found)|required|missing|must be (?:set|defined|provided))",
        rf"(?:Error|Exception|Configured)\b.*?(?i:missing|set the|required)[\w ]*:? {_NAME}",
        *(pattern for ecosystem in ECOSYSTEMS.values() for pattern in ecosystem.missing_variable),
    )
]
_DUMMIES = {
    r"(REDIS|BROKER|CACHE).*_(URL|URI|DSN)$": "redis://localhost:6379/0",
    r"MONGO.*_(URL|URI|DSN)$": "mongodb://localhost:27017/test",
    r"(DATABASE|DB|POSTGRES).*_(URL|URI|DSN)$": "postgresql://postgres:postgres@localhost:5432/postgres",
    r"_(URL|URI)$": "http://localhost",
    r"_(HOSTS?|SERVER)$": "localhost",
    r"(DATABASE|DB|POSTGRES)_PORT$": "5432",
    r"_(PORT|ID)$": "8000",
    r"DEBUG$": "false",
}
_REFUSED = re.compile(
    r"(?i)refused|Error 111|Connect call failed|can't connect to|could not connect"
    r"|\.s\.PGSQL"
)
_ABSENT = re.compile(r'FATAL: +(role|database) "([\w-]{1,60})" does not exist')
_SOCKETS = {
    "/run/postgresql/.s.PGSQL": {"PGHOST": "localhost"},
    "/run/mysqld/mysqld.sock": {"MYSQL_UNIX_PORT": "/tmp/mysql.sock"},
}
"""Where Debian's clients look for a server that is given no host, and what leads them to the sandbox's."""
_NO_DOCKER = re.compile(
    r"Could not find a (?:working container runtime|valid Docker environment)|rootless Docker not found"
    r"|DockerException: Error while fetching server API|Cannot connect to the Docker daemon"
    r"|\bdocker(?:-compose)?: (?:command )?not found|spawn(?:Sync)? docker(?:-compose)? ENOENT"
    r"|No such file or directory: 'docker(?:-compose)?'|ENOENT /var/run/docker\.sock"
)
_UNBUILT = re.compile(
    r"Cannot find (module|package)|Failed to (resolve|load)|ERR_MODULE_NOT_FOUND|ENOENT|No such file"
    r"|No module named"
    r"|does not exist|no such table|manifest|did not initialize"
)


class Outcome(Protocol):
    """A test's, as a runner reports it."""

    @property
    def message(self) -> str: ...

    @property
    def details(self) -> str: ...


@dataclass(frozen=True)
class Symptom:
    cause: str
    """A sentence that says what is missing and which setting supplies it."""
    changes: Changes = field(default_factory=Changes)
    """What can be tried without a person."""


def explain(texts: Iterable[str], *, installing: bool = False) -> str | None:
    """The causes that these failures show, if any is known."""
    output = gathered(texts)
    symptoms = [*find_symptoms(output), *(_unreachable(output) if installing else _modules(output))]
    return " ".join(symptom.cause for symptom in symptoms) or None


def gathered(texts: Iterable[str]) -> str:
    """One of each kind of failure. A broken environment fails thousands of tests in the same words."""
    kinds = {re.sub(r"\d+", "", text.partition("\n")[0])[:120]: text for text in texts}
    return "\n".join(list(kinds.values())[:_MAX_TEXTS])


def find_symptoms(output: str) -> list[Symptom]:
    return [
        *_packages(output),
        *_variables(output),
        *_services(output),
        *_sockets(output),
        *_containers(output),
    ]


def last_error(output: str) -> str:
    """The last line that reports an error, or else that speaks of one, or else the last line."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    errors = [line for line in lines if re.search(r"(?i)error|exception|not found|fatal", line)]
    reports = [line for line in errors if re.search(r"(?i)(error|exception|fatal):|not found", line)]
    return "".join((reports or errors or lines)[-1:])[:300]


def may_need_build(output: str) -> bool:
    return bool(_UNBUILT.search(output))


def needs_internet(test: Outcome) -> bool:
    """Whether it failed because a name could not be resolved, other than that of a service."""
    output = f"{test.message}\n{test.details}"
    return bool(UNRESOLVED.search(output)) and not any(_services(output))


def needs_docker(test: Outcome) -> bool:
    return bool(_NO_DOCKER.search(f"{test.message}\n{test.details}"))


def wants_service(test: Outcome) -> str | None:
    """The service that a skipped test's reason names."""
    is_absent = re.search(r"(?i)need|requir|availab|running|connect|not set|\bno\b", test.message)
    is_outdated = re.search(r"(?i)version|[<>]|\d\.\d|only|specific", test.message)
    return kind_of(test.message) if is_absent and not is_outdated else None


def _line(key: str, value: str) -> str:
    return f"`{key} = {value}` under [environment] in {CONFIG_PATH}"


def _packages(output: str) -> Iterator[Symptom]:
    if names := from_log(output):
        cause = f"The sandbox lacks {' and '.join(names)}: add {_line('packages', json.dumps(names))}."
        yield Symptom(cause, Changes(packages=names))


def _variables(output: str) -> Iterator[Symptom]:
    found = (name.upper() for pattern in _MISSING_VARIABLE for name in pattern.findall(output))
    names = list(for_tests(dict.fromkeys(found, "")))[:_MAX_NAMED]
    if names:
        table = ", ".join(f'{name} = "..."' for name in names)
        subject = (
            f"The variable {names[0]} is" if len(names) == 1 else f"The variables {', '.join(names)} are"
        )
        cause = f"{subject} not set: add {_line('env', f'{{ {table} }}')}."
        yield Symptom(cause, Changes(env={name: _dummy(name) for name in names}))


def _dummy(name: str) -> str:
    """A value that parses."""
    return next((value for pattern, value in _DUMMIES.items() if re.search(pattern, name)), DUMMY_SECRET)


def _services(output: str) -> Iterator[Symptom]:
    wanted: dict[str, Service] = {}
    for line in output.splitlines():
        if service := _service_in(line, output):
            wanted.setdefault(service.name, service)
    fields: dict[str, object] = {
        "user" if what == "role" else what: name for what, name in _ABSENT.findall(output)
    }
    fields |= {"extensions": extensions} if (extensions := missing_extensions(output)) else {}
    if fields:
        wanted["postgresql"] = Service.model_validate({"name": "postgresql", **fields})
    for service in wanted.values():
        own = service.model_dump(mode="json", exclude_defaults=True)
        table = ", ".join(f"{key} = {json.dumps(value)}" for key, value in own.items())
        listed = f'["{service.name}"]' if len(own) == 1 else f"[{{ {table} }}]"
        cause = f"The tests find no {service.name} as they expect it: add {_line('services', listed)}."
        yield Symptom(cause, Changes(services=[service]))


def _sockets(output: str) -> Iterator[Symptom]:
    for path, env in _SOCKETS.items():
        if path in output:
            table = ", ".join(f'{name} = "{value}"' for name, value in env.items())
            cause = f"The sandbox has no {path}: add {_line('env', f'{{ {table} }}')}."
            yield Symptom(cause, Changes(env=env))


def _containers(output: str) -> Iterator[Symptom]:
    if _NO_DOCKER.search(output):
        yield Symptom(
            "Tests start containers, and a sandbox has no Docker. If they can use a running server instead, "
            f"name it in `services` and its address in `env`, under [environment] in {CONFIG_PATH}."
        )


def _service_in(line: str, output: str) -> Service | None:
    """The one that a line says cannot be reached."""
    if _REFUSED.search(line):
        ports = [int(port) for port in re.findall(r"(?:port |[:.]|', )(\d{4,5})\b", line)]
        usual = next(filter(None, map(service_on_port, ports)), None)
        return usual or named_service(line, {"port": str(ports[-1])} if ports else {})
    hosts = HOST.findall(line) if UNRESOLVED.search(line) else []
    if hosts and "." not in hosts[0] and "://" not in line:
        service = named_service(line, {}) or named_service(output, {})
        return service and service.model_copy(update={"hosts": (hosts[0][:60],)})
    return None


def _modules(output: str) -> Iterator[Symptom]:
    for ecosystem in ECOSYSTEMS.values():
        names = (
            list(dict.fromkeys(re.findall(ecosystem.missing_module, output)))
            if ecosystem.missing_module
            else []
        )
        if names:
            yield Symptom(f"{', '.join(names[:_MAX_NAMED])} cannot be imported: {ecosystem.module_advice}.")


def _unreachable(output: str) -> Iterator[Symptom]:
    if hosts := unreached_hosts(output):
        yield Symptom(
            f"Set-up could not reach {', '.join(hosts[:_MAX_NAMED])}. Give this machine a way "
            "there, such as HTTPS_PROXY, or have `setup` install that dependency from the package index."
        )
