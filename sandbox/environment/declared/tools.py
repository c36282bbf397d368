"""A developer's set-up: the devcontainer, mise and asdf, and failing those the versions that are deployed."""

import json
import posixpath
import re

from sandbox.environment.declared.commands import add_commands
from sandbox.environment.declared.compose import Compose
from sandbox.environment.declared.expressions import as_text
from sandbox.environment.declared.job import Job
from sandbox.environment.declared.servers import named_service
from sandbox.environment.declared.shell import parse_script, resolve
from sandbox.environment.files import Files, items, lookup, parse_json, strings, table

_DEVCONTAINERS = (".devcontainer/devcontainer.json", ".devcontainer.json")
_MISE = ("mise.toml", ".mise.toml", ".config/mise.toml", ".config/mise/config.toml", ".mise/config.toml")
_ALIASES = {"nodejs": "node", "golang": "go", "javascript-node": "node", "typescript-node": "node"}
# Microsoft's images put their own major version first, as in python:1-3.12-bookworm.
_IMAGE = re.compile(r"(?:^|/)([a-z-]+):(?:\d-(?=\d))?(\d+(?:\.\d+)*)")
_JSON_EXTRAS = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_TRAILING_COMMA = re.compile(r'("(?:\\.|[^"\\])*")|,(?=\s*[]}])')


def image_version(image: str) -> tuple[str, str] | None:
    """The tool and the version that an image such as `node:22-alpine` holds."""
    found = _IMAGE.search(image)
    return (_ALIASES.get(found[1], found[1]), found[2]) if found else None


def read_tools(files: Files) -> Job:
    job = Job()
    _read_version_managers(job, files)
    if path := next(filter(files.__contains__, _DEVCONTAINERS), None):
        _read_devcontainer(job, files, path)
    for tool, version in _deployed_versions(files):
        job.versions.setdefault(tool, [version])
    return job


def _deployed_versions(files: Files) -> list[tuple[str, str]]:
    """Those of the Dockerfile, and of Heroku's runtime.txt."""
    images = re.findall(r"(?im)^FROM +(?:--\S+ +)*(\S+)", files.text("Dockerfile"))
    runtime = re.findall(r"(python)-(3\.\d+)", files.text("runtime.txt"))
    return [*filter(None, map(image_version, images)), *runtime]


def _read_version_managers(job: Job, files: Files) -> None:
    for mise in map(files.toml, _MISE):
        for tool, wanted in table(mise, "tools").items():
            for version in strings(wanted) or strings(wanted, "version"):
                job.add_version(_ALIASES.get(tool, tool), version)
        plain = {name: as_text(value) for name, value in table(mise, "env").items()}
        job.env |= {name: value for name, value in plain.items() if value and "{{" not in value}
    for tool, version in re.findall(r"(?m)^([\w-]+)[ \t]+(\S+)", files.text(".tool-versions")):
        job.add_version(_ALIASES.get(tool, tool), version)


def _read_devcontainer(job: Job, files: Files, path: str) -> None:
    text = _JSON_EXTRAS.sub(lambda found: found[1] or "", files.text(path))
    container = parse_json(_TRAILING_COMMA.sub(lambda found: found[1] or "", text))
    job.source = path
    if tool := image_version(as_text(container.get("image"))):
        job.add_version(*tool)
    for feature, options in table(container, "features").items():
        name = posixpath.basename(feature).partition(":")[0]
        version = as_text(lookup(options, "version"))
        job.add_version(name, version)
        job.add_service(None if "client" in name else named_service(name, {"version": version}))
        job.apt += as_text(lookup(options, "packages")).replace(",", " ").split() if "apt" in name else []
    if listed := strings(container, "dockerComposeFile"):
        compose = Compose(files, [resolve(posixpath.dirname(path), each) for each in listed], {})
        compose.start(job, strings(container, "runServices"), from_inside=True)
        job.env |= compose.environment(as_text(container.get("service")))
    for key in ("containerEnv", "remoteEnv"):
        job.env |= {name: as_text(value) for name, value in table(container, key).items()}
    for key in ("onCreateCommand", "updateContentCommand", "postCreateCommand"):
        for script in table(container, key).values() or [container.get(key)]:
            line = " ".join(map(json.dumps, strings(items(script)))) or as_text(script)
            add_commands(job, files, parse_script(line, "", job.env))
