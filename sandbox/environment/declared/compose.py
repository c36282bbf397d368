"""The services of Compose files."""

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sandbox.environment.declared.expressions import as_text
from sandbox.environment.declared.job import Job
from sandbox.environment.declared.servers import container_service, published_port
from sandbox.environment.declared.shell import interpolate, resolve
from sandbox.environment.declared.variables import example_variables, read_variables
from sandbox.environment.files import Files, Table, items, lookup, strings, table
from sandbox.environment.services.service import service_from_image

_FILE = re.compile(r"(^|/)(docker-)?compose([.-][\w.-]+)?\.ya?ml$")
_DEFAULTS = [f"{stem}.{suffix}" for stem in ("compose", "docker-compose") for suffix in ("yaml", "yml")]
_SCRIPTS = "/docker-entrypoint-initdb.d"
_CONTINUATION = re.compile(r"\\[ \t]*\r?\n(?:[ \t]*(?:#.*|\r)?\n)*")
_RUN = re.compile(r"(?im)^[ \t]*RUN[ \t]+(?:--\S+\s+)*(.+)")


def default_files(files: Files, folder: str) -> list[str]:
    """What `docker compose` reads when it is given no file."""
    for path in (resolve(folder, name) for name in _DEFAULTS):
        if path in files:
            return [path, re.sub(r"(?=\.ya?ml$)", ".override", path)]
    return []


def likely_files(files: Files) -> list[str]:
    """Every Compose file, the likeliest to describe the tests' services first."""
    found = (path for path in files.entries if _FILE.search(path) and path.count("/") <= 2)
    return sorted(found, key=lambda path: ("test" not in path, path.count("/"), len(path)))


class Compose:
    def __init__(self, files: Files, paths: Sequence[str], env: Mapping[str, str]) -> None:
        self._files = files
        self._folder = posixpath.dirname(paths[0]) if paths else ""
        self._variables = self._env_file(".env") | dict(env)
        self._services: dict[str, Table] = {}
        for path in paths:
            for name, service in table(files.yaml(path), "services").items():
                known = self._services.get(name, {})
                merged = _environment(known) | _environment(service)
                self._services[name] = known | table(service) | {"environment": merged}

    def start(self, job: Job, names: Iterable[str], *, from_inside: bool = False) -> None:
        """Add these services, or all, and what they depend on. Tests `from_inside` use no published port."""
        wanted = [name for name in names if name in self._services]
        wanted = wanted or [name for name, each in self._services.items() if not each.get("profiles")]
        for name in wanted:  # The list grows with what each depends on.
            service = self._services[name]
            needed = [
                *table(service, "depends_on"),
                *strings(service, "depends_on"),
                *strings(service, "links"),
            ]
            wanted += [each for each in needed if each in self._services and each not in wanted]
            image = self._text(service.get("image"))
            port = None if from_inside else published_port(map(self._port, items(service, "ports")))
            hosts = [name, *strings(service, "container_name"), *strings(service, "hostname")]
            started = " ".join(strings(service, "entrypoint") + strings(service, "command"))
            found = container_service(
                image,
                self.environment(name),
                port,
                hosts,
                self._text(started).split(),
                self._scripts(service),
            )
            job.add_service(found, "" if "build" in service else _title(name, image))

    def environment(self, name: str) -> dict[str, str]:
        service = self._services.get(name, {})
        listed = strings(service, "env_file") + [
            as_text(lookup(each, "path")) for each in items(service, "env_file")
        ]
        found = {key: value for path in listed for key, value in self._env_file(path).items()}
        found |= {key: self._text(value) for key, value in table(service, "environment").items() if value}
        return {key: value for key, value in found.items() if "${" not in value}

    def folder(self, name: str) -> str:
        """The part of the repository that the service is built from."""
        build = lookup(self._services, name, "build")
        return resolve(self._folder, as_text(lookup(build, "context") or build)) if build else ""

    def build_steps(self, name: str) -> list[str]:
        """The RUN lines of the Dockerfile that the service is built from."""
        build = lookup(self._services, name, "build")
        path = resolve(self.folder(name), self._text(lookup(build, "dockerfile")) or "Dockerfile")
        text = self._files.text(path) if build else ""
        return _RUN.findall(_CONTINUATION.sub(" ", text))

    def _env_file(self, name: str) -> dict[str, str]:
        """A `.env` is seldom committed, and its example says what it would hold."""
        path = resolve(self._folder, name)
        if path in self._files:
            return read_variables(self._files, path)
        return example_variables(self._files, posixpath.dirname(path))

    def _text(self, value: Any) -> str:
        return interpolate(as_text(value), self._variables)

    def _port(self, port: Any) -> str:
        if isinstance(port, dict):
            return f"{self._text(port.get('published'))}:{self._text(port.get('target'))}"
        return self._text(port)

    def _scripts(self, service: Table) -> list[str]:
        mounts = (volume.split(":") for volume in strings(service, "volumes"))
        sources = [resolve(self._folder, mount[0]) for mount in mounts if _SCRIPTS in "".join(mount[1:2])]
        return [
            path
            for source in sources
            for path in self._files.entries
            if source in (path, posixpath.dirname(path)) and path.endswith((".sql", ".sh"))
        ]


def _title(name: str, image: str) -> str:
    """The image alone may mislead, as when a Redis image runs a Sentinel."""
    return f"{name} ({image})" if service_from_image(image, {}) else image


def _environment(service: Any) -> Table:
    """It is written either as a table or as lines of NAME=value."""
    pairs = (line.partition("=") for line in strings(items(service, "environment")))
    return table(service, "environment") | {name: value for name, _, value in pairs}
