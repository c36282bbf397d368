"""What tox would install for its default test environment."""

import re
import shlex
from dataclasses import dataclass

from sandbox.environment.files import Files, Table, items, lookup, parse_ini, strings, table
from sandbox.languages.python.install import requirements

_REFERENCE = re.compile(r"\{\[([^\]]+)\](\w+)\}")
_CONDITION = re.compile(r"([\w!{},.\s-]+):\s+(.*)")
_NOT_TESTS = re.compile(r"lint|style|doc|mypy|typ|flake|ruff|black|format|pre-commit|check|pack|build")
_ROOT = re.compile(r"\{(toxinidir|tox_root)\}(/|\{/\})?")


@dataclass(frozen=True)
class Tox:
    lines: list[str]
    extras: list[str]
    groups: list[str]


def _settings(files: Files, names: list[str]) -> tuple[dict[str, dict[str, str]], Table]:
    """The sections of the INI form, and the TOML form's settings for the first of these that it has."""
    embedded = table(files.toml("pyproject.toml"), "tool", "tox")
    sections = files.ini("tox.ini") or parse_ini(str(embedded.get("legacy_tox_ini", "")))
    if "testenv" not in sections:
        sections = files.ini("setup.cfg")
    native = files.toml("tox.toml") or embedded
    named = (table(native, "env", name) for name in names if not _NOT_TESTS.search(name))
    base, own = table(native, "env_run_base"), next(filter(None, named), {})
    extended = {
        key: items(base, key) + items(own, key)
        for key in own
        if any(lookup(each, "replace") == "ref" for each in items(own, key))
    }
    return sections, base | own | extended


def tox_script(files: Files, names: list[str]) -> str:
    """What these environments run, as a shell script."""
    sections, native = _settings(files, names)
    own = [section for name in names if (section := f"testenv:{name}") in sections]
    if not own and all(_NOT_TESTS.search(name) for name in names):
        return ""

    def setting(*keys: str) -> list[str]:
        found = (_lines(sections, section, key) for section in (*own, "testenv") for key in keys)
        return next(filter(None, found), [])

    variables = [line.partition("=")[::2] for line in setting("setenv", "set_env") if "=" in line]
    variables += [(name, value) for name, value in table(native, "set_env").items() if isinstance(value, str)]
    lines = [f"export {name.strip()}={shlex.quote(value.strip())}" for name, value in variables]
    lines += [f"cd {folder}" for folder in setting("changedir", "change_dir")]
    lines += [line.lstrip("-! ") for line in setting("commands_pre") + setting("commands")]
    lines += [shlex.join(strings(command)) for command in items(native, "commands")]
    script = re.sub(r"\{(?:posargs|env:\w+):?([^{}]*)\}", r"\1", "\n".join(lines))
    script = re.sub(r"\{env_?python\}", "python", script).replace("{tox_root}", "{toxinidir}")
    script = re.sub(r"\{(env_?tmp_?dir|tox_?work_?dir|work_dir|temp_dir|env_?dir)\}", "/tmp", script)
    return re.sub(r"\{([/:])\}|\{env_?bin_?dir\}/?", lambda found: found[1] or "", script)


def read_tox(files: Files) -> Tox:
    sections, native = _settings(files, ["py", "test", "tests"])

    def setting(key: str) -> list[str]:
        listed = strings(items(native, key)) or _lines(sections, "testenv", key)
        plain = (_ROOT.sub(lambda root: "" if root[2] else ".", line) for line in listed)
        # uv needs the space that tox lets one omit in `-rfile`.
        return [re.sub(r"^(-[rce])\s*", r"\1 ", line) for line in plain if "{" not in line]

    def names(key: str) -> list[str]:
        return [name for line in setting(key) for name in line.replace(",", " ").split()]

    return Tox(setting("deps"), names("extras"), names("dependency_groups"))


def _lines(sections: dict[str, dict[str, str]], section: str, key: str, depth: int = 3) -> list[str]:
    found = []
    for line in requirements.parse(lookup(sections, section, key) or ""):
        if condition := _CONDITION.fullmatch(line):
            if not _holds_by_default(condition[1]):
                continue
            line = condition[2]
        if depth and (reference := _REFERENCE.fullmatch(line)):
            found += _lines(sections, reference[1], reference[2], depth - 1)
        else:
            found.append(line)
    return found


def _holds_by_default(condition: str) -> bool:
    """No factor is set, except one that asks for the tests."""
    return any(
        all(factor.startswith("!") or factor in ("test", "tests") for factor in choice.strip().split("-"))
        for choice in condition.split(",")
    )
