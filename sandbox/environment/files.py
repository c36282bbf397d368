"""A tree's files as data. They are untrusted, so one that is malformed reads as empty."""

import configparser
import copy
import json
import posixpath
import tomllib
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import yaml
from yaml.composer import Composer

from sandbox.common.errors import RepositoryError
from sandbox.common.text import decode
from sandbox.git.repository import LINK, Repository

Table = dict[str, Any]


class Files:
    def __init__(self, repository: Repository, tree: str) -> None:
        self._repository = repository
        self._tree = tree
        self._texts: dict[str, str] = {}
        self._documents: dict[tuple[str, object], Table] = {}
        self.entries = repository.entries(tree)

    def within(self, folder: str) -> "Files":
        """A view that sees one folder as the root."""
        if not folder:
            return self
        view = copy.copy(self)
        view._repository = self._repository.within(self._repository.prefix + folder)
        view._texts = {}
        view._documents = {}
        view.entries = {
            path.removeprefix(f"{folder}/"): entry
            for path, entry in self.entries.items()
            if path.startswith(f"{folder}/")
        }
        return view

    def __contains__(self, path: str) -> bool:
        return path in self.entries

    def has_folder(self, folder: str) -> bool:
        return not folder or any(path.startswith(f"{folder}/") for path in self.entries)

    def target(self, path: str) -> str:
        """Where a link points. Any other path is its own target."""
        if path in self and self.entries[path].mode == LINK:
            return posixpath.normpath(posixpath.join(posixpath.dirname(path), self._read(path)))
        return path

    def read_ahead(self, paths: Sequence[str]) -> None:
        """Read these in one call of git. In a partial clone, any that remain are read when asked for."""
        with suppress(RepositoryError):
            contents = self._repository.blobs(self.entries[path].blob for path in paths)
            self._texts.update(zip(paths, map(decode, contents), strict=True))

    def text(self, path: str) -> str:
        return self._read(self.target(path))

    def toml(self, path: str) -> Table:
        return self._parsed(path, parse_toml)

    def json(self, path: str) -> Table:
        return self._parsed(path, parse_json)

    def yaml(self, path: str) -> Table:
        return self._parsed(path, parse_yaml)

    def ini(self, path: str) -> dict[str, dict[str, str]]:
        return parse_ini(self.text(path))

    def _parsed(self, path: str, parse: Callable[[str], Table]) -> Table:
        """Callers share the result, and must not change it."""
        if (path, parse) not in self._documents:
            self._documents[path, parse] = parse(self.text(path))
        return self._documents[path, parse]

    def _read(self, path: str) -> str:
        if path in self and path not in self._texts:
            self._texts[path] = decode(self._repository.read(self._tree, path) or b"")
        return self._texts.get(path, "")


def parse_toml(text: str) -> Table:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        return {}


def parse_json(text: str) -> Table:
    try:
        return table(json.loads(text))
    except (ValueError, RecursionError):
        return {}


class _TextLoader(yaml.CSafeLoader, Composer):
    """Reads every value as text, since YAML would make 3.1 of the version 3.10, and true of the key `on`."""

    yaml_implicit_resolvers = {"<": yaml.SafeLoader.yaml_implicit_resolvers["<"]}
    # The C library's own would crash the process on a file that is nested deeply enough.
    get_single_node = Composer.get_single_node

    def __init__(self, text: str) -> None:
        super().__init__(text)
        Composer.__init__(self)


def parse_yaml(text: str) -> Table:
    try:
        return table(yaml.load(text, _TextLoader))
    except (yaml.YAMLError, ValueError, RecursionError):
        return {}


def parse_ini(text: str) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.Error:
        return {}
    return {name: dict(parser[name]) for name in parser.sections()}


def lookup(value: Any, *keys: str) -> Any:
    """What nested tables hold under these keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def table(value: Any, *keys: str) -> Table:
    found = lookup(value, *keys)
    return found if isinstance(found, dict) else {}


def items(value: Any, *keys: str) -> list[Any]:
    found = lookup(value, *keys)
    return list(found) if isinstance(found, list | tuple) else []


def strings(value: Any, *keys: str) -> list[str]:
    """The strings of a list, or the lines of one string."""
    found = lookup(value, *keys)
    listed = found.splitlines() if isinstance(found, str) else items(found)
    return [item.strip() for item in listed if isinstance(item, str) and item.strip()]
