"""The ways to install a plan, strictest first, and which are worth trying after a failure."""

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta

from sandbox.languages.python.install.plan import Plan

_DOWN = r"Could not resolve host|dns error|Failed to connect|tcp connect error|CONNECT tunnel"
_HOST = r"(?:git\+)?https?://(?:[^\s/]*@)?(?P<host>[\w.-]+)"
_UNREACHED = re.compile(rf"Failed to download (?:and build )?`(?P<name>[\w.-]+) @ {_HOST}.*(?:{_DOWN})")
_UNNAMED = re.compile(
    rf"(?:-e )?{_HOST}[^\s@#]*/(?P<name>[^\W_](?:[\w.-]*?[^\W_])??)(?:\.git)?/?(?:[@#]\S*)?", re.ASCII
)
"""A line that is only an address. The last part of its path stands for the package's name."""


@dataclass(frozen=True)
class Attempt:
    editable: bool
    locked: bool
    dated: bool
    without: str | None = None
    """The label of a need to leave out."""

    def describe(self, plan: Plan, cutoff: date) -> str:
        used = (need.label for need in plan.needs if need.label not in ("", self.without))
        labels = list(dict.fromkeys(used)) or ["pytest"]
        listed = " and ".join(filter(None, (", ".join(labels[:-1]), labels[-1])))
        parts = [f"{'installed' if self.editable else 'run from source'} with {listed}"]
        if self.without:
            parts.append(f"leaving out {self.without} because of a conflict")
        if plan.project.installable and not self.editable:
            parts.append("since the project itself did not build")
        if plan.constraints:
            parts.append(
                f"locked by {plan.lock}" if self.locked else f"ignoring {plan.lock}, which did not install"
            )
        if not self.locked:
            last_day = cutoff - timedelta(days=1)
            parts.append(f"resolved as of {last_day}" if self.dated else "at the newest versions")
        return ", ".join(parts)


class Attempts:
    def __init__(self, plan: Plan) -> None:
        self._folder = plan.folder
        modes = [True] if plan.project.installable else []
        # Many applications name themselves in pyproject.toml, yet cannot be built as a package.
        if not (plan.project.installable and plan.project.computed):
            modes.append(False)
        # A lock may be for another Python, and an index may have no upload dates.
        locks = [True, False] if plan.constraints else [False]
        self._whole = [
            Attempt(mode, lock, dated) for mode in modes for lock in locks for dated in (True, False)
        ]
        self._pending = list(self._whole)
        self.unreached: dict[str, str] = {}
        """The packages to do without, each with the host of its own address."""
        self._unnamed = [
            found for need in plan.needs for line in need.lines if (found := _UNNAMED.fullmatch(line))
        ]
        # The first list is the one most surely needed.
        self._dispensable = list(dict.fromkeys(need.label for need in plan.needs if need.label))[1:]

    def next(self) -> Attempt | None:
        return self._pending.pop(0) if self._pending else None

    def reachable(self, lines: list[str]) -> list[str]:
        """An override leaves out a package by its name, and so cannot stop a bare address."""
        dropped = {each.string for each in self._unnamed if each["name"] in self.unreached}
        return [line for line in lines if line not in dropped]

    def failed(self, attempt: Attempt, output: str) -> None:
        message = " ".join(output.split())
        suspects = [
            *_UNREACHED.finditer(message),
            *(each for each in self._unnamed if _is_down(each, message)),
        ]
        if package := next((each for each in suspects if each["name"] not in self.unreached), None):
            # The index may have a stranger's package of that name, which must not run in set-up.
            self.unreached[package["name"]] = package["host"]
            self._pending.insert(0, attempt)
            return
        if attempt.dated:
            return
        if re.search(rf"Failed to build `[^`]*file://{re.escape(self._folder)}`", message):
            # The project's own build is at fault, and other versions of its dependencies will not help.
            self._pending = [other for other in self._pending if not other.editable]
        elif _is_conflict(message) and not (attempt.locked or attempt.without):
            # A project's lists are not always meant to be installed together, and some are out of date.
            alike = [other for other in self._whole if other.editable == attempt.editable]
            self._pending[:0] = [
                replace(other, without=label) for label in self._dispensable[::-1] for other in alike
            ]


def _is_down(address: re.Match[str], message: str) -> bool:
    host, name = re.escape(address["host"]), re.escape(address["name"])
    return bool(re.search(rf"{host}\S*/{name}\b.*(?:{_DOWN})", message))


def _is_conflict(message: str) -> bool:
    """Requirements contradict each other, as opposed to asking for something that does not exist."""
    return "No solution found" in message and not re.search("not found|no versions? of|available", message)
