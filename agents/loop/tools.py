"""The tools that roles work with. The model reads these docstrings and descriptions."""

import difflib
import posixpath
import re
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field

from agents.loop.workspace import Scratchpad, Workspace
from agents.outcome import Comparison, Picture
from agents.search.index import Hit
from sandbox.application.screenshots import NoBrowser, take_screenshot
from sandbox.backends.interface import MIB, REPO, Result, Sandbox
from sandbox.common.text import clip, printable
from sandbox.environment.dependencies.changes import is_lock_file
from sandbox.environment.dependencies.records import DependencyError, PackageRequest

MAX_OUTPUT = 16_000
MAX_VIEW = 40_000
VIEW_LINES = 300
MAX_TIMEOUT = 900
COMPARE_TIMEOUT = 120
MAX_COMPARED_OUTPUT = 4_000
_DECLARED_ENCODING = re.compile(
    r"""(?im)^\s*(?:#|<\?xml|@).*(?:coding[:=]|charset)\s*["']?+(?!utf-?8)[a-z]"""
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class ToolError(Exception):
    """The call was not carried out. The message tells the model what to do instead."""


@dataclass(frozen=True)
class Desk:
    """What one role's tools work on."""

    workspace: Scratchpad
    search: Callable[[str], list[Hit]] = lambda _: []
    forbids: Callable[[str], str | None] = lambda _: None
    """Why this role may not change a path of the repository, if it may not."""

    @property
    def tracked(self) -> Workspace:
        """For the tools that only a role with an installed environment is given."""
        assert isinstance(self.workspace, Workspace)
        return self.workspace


class Tool(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @abstractmethod
    def use(self, desk: Desk) -> str | Comparison: ...


class Shell(Tool):
    """Run a bash command in /repo, with the project's environment active and no network or input.
    Each call is a new shell: files last, `cd` and variables do not. Long output loses its middle."""

    command: str
    timeout: int = Field(120, description=f"Seconds until the command is killed; at most {MAX_TIMEOUT}.")
    target: str = Field(
        "", description="Only if the briefing names several: whose tools to use. A switch empties /tmp."
    )

    def use(self, desk: Desk) -> str:
        timeout = min(max(self.timeout, 1), MAX_TIMEOUT)
        _check_command(self.command)
        desk.workspace.enter(_target(desk, self.target))
        result = desk.workspace.sandbox.run(self.command, timeout=timeout, max_output=MAX_OUTPUT)
        desk.workspace.refresh()
        return _describe_result(result, timeout)


class View(Tool):
    """Show part of a text file, with line numbers."""

    path: str
    start: int = Field(1, description="The first line to show.")
    end: int = Field(0, description=f"The last line to show. By default, {VIEW_LINES} lines are shown.")

    def use(self, desk: Desk) -> str:
        text = _read(desk, self.path)
        if "\0" in text:
            raise ToolError(f"{self.path} is a binary file.")
        if not text:
            return "(empty file)"
        lines = _lines(text)
        start = max(self.start, 1)
        end = min(self.end if self.end > 0 else start + VIEW_LINES - 1, len(lines))
        if start > end:
            raise ToolError(f"No lines in that range: {self.path} has {len(lines)}.")
        shown = clip(_numbered(lines, start, end), MAX_VIEW)
        return shown if (start, end) == (1, len(lines)) else f"{shown}\n[lines {start}-{end} of {len(lines)}]"


class Edit(Tool):
    """Replace one exact piece of a file, or create a file. Line endings and encoding are kept."""

    path: str
    old: str = Field(
        "", description="Text that occurs exactly once, with its indentation. Leave out to create a new file."
    )
    new: str = Field(description="What takes its place, or the whole of the new file.")

    def use(self, desk: Desk) -> str:
        inside = posixpath.relpath(posixpath.join(REPO, self.path), REPO)
        is_in_repo = not inside.startswith("../")
        if is_in_repo and is_lock_file(inside):
            raise ToolError(f"{inside} is a lock file, which only the `package` tool writes.")
        if is_in_repo and (reason := desk.forbids(inside)):
            raise ToolError(reason)
        text, report = self._replaced(_read(desk, self.path)) if self.old else self._created(desk)
        before = desk.workspace.patch
        try:
            desk.workspace.sandbox.write(self.path, text.encode(errors="surrogateescape"))
        except OSError as error:
            raise ToolError(f"Cannot write {self.path}: {error.strerror or error}") from None
        desk.workspace.refresh()
        if desk.workspace.patch == before and is_in_repo:
            report += "\nGit ignores this file. To make it part of your change, run `git add --force` on it."
        return report

    def _created(self, desk: Desk) -> tuple[str, str]:
        try:
            taken = _read(desk, self.path).strip()
        except ToolError:
            taken = ""
        if taken:
            raise ToolError(f"{self.path} exists. Give `old` to change a part of it, or remove it first.")
        return self.new, f"Created {self.path}."

    def _replaced(self, text: str) -> tuple[str, str]:
        if self.old == self.new:
            raise ToolError("`old` and `new` are the same.")
        if "\0" in text or not (self.new.isascii() or _is_utf8(text)):
            raise ToolError(
                f"{self.path} is not in UTF-8, and this edit would mix encodings in it. Use only ASCII, "
                "or change the file in the shell with a program that reads and writes its encoding."
            )
        # The model sees and writes bare newlines, whatever the file has.
        pattern = r"\r?\n".join(map(re.escape, self.old.replace("\r\n", "\n").split("\n")))
        found = list(re.finditer(pattern, text))
        if not found:
            raise ToolError(f"`old` does not occur in {self.path}.{_nearest(_lines(text), self.old)}")
        starts = [text.count("\n", 0, match.start()) + 1 for match in found[:10]]
        if len(found) > 1:
            raise ToolError(
                f"`old` occurs {len(found)} times, at lines {starts}. Include more of its context."
            )
        ending = re.compile(r"\r?\n").search(text, found[0].start()) or re.search(r"\r?\n", text)
        new = self.new.replace("\r\n", "\n").replace("\n", ending[0] if ending else "\n")
        edited = text[: found[0].start()] + new + text[found[0].end() :]
        # The model knows what it wrote. What it may have got wrong is how that meets its surroundings.
        shown = _numbered(_lines(edited), starts[0] - 3, starts[0] + new.count("\n") + 3).split("\n")
        seams = shown if len(shown) <= 14 else [*shown[:6], "...", *shown[-6:]]
        return edited, "\n".join([f"Edited {self.path}:", *seams])


class Search(Tool):
    """Rank the repository's source files against a description or some identifiers, with the definitions
    that match and the tests that cover them. It does not see edits. For exact text, use `git grep -n`."""

    query: str

    def use(self, desk: Desk) -> str:
        return "\n".join(map(describe_hit, desk.search(self.query))) or "Nothing matches."


class Compare(Tool):
    """Critic only. Run one bash command in two fresh sandboxes: on the base, and on the change under review.
    Your edits and /tmp are in neither. Where the outputs differ, the pull request shows the command and both,
    so keep it short, and print only results: no timings, addresses or test runs."""

    command: str
    is_issue_example: bool = Field(False, description="True if this is the issue's own example.")
    target: str = Field("", description="As for `shell`.")
    page: str = Field(
        "",
        pattern=r"^(\d{2,5}/\S*)?$",
        description="For a change to a web page: `PORT/path`. The command must leave a server running there "
        "in the background. Maintainers are then shown a screenshot of that page from each side.",
    )

    def use(self, desk: Desk) -> Comparison:
        _check_command(self.command)
        target = _target(desk, self.target)

        def run_on(tree: str, caption: str) -> tuple[str, list[Picture]]:
            with desk.tracked.fresh_sandbox(tree, target) as sandbox:
                result = sandbox.run(self.command, timeout=COMPARE_TIMEOUT, max_output=MAX_COMPARED_OUTPUT)
                pictures = self._pictures(sandbox, caption) if self.page else []
            return printable(_describe_result(result, COMPARE_TIMEOUT)), pictures

        before, old_page = run_on(desk.tracked.base_tree, "Before")
        after, new_page = run_on(desk.tracked.start, "After")
        return Comparison(
            command=printable(self.command),
            before=before,
            after=after,
            is_issue_example=self.is_issue_example,
            pictures=[*old_page, *new_page],
        )

    def _pictures(self, sandbox: Sandbox, caption: str) -> list[Picture]:
        port, _, path = self.page.partition("/")
        try:
            image = take_screenshot(sandbox, int(port), path)
        except NoBrowser:
            raise ToolError("This environment has no browser, so leave `page` out.") from None
        return [Picture(caption=printable(f"{caption}: /{path}"), image=image)] if image else []


class Package(Tool):
    """For a role that changes the fix, and only if the change needs it. Add, raise or remove a dependency.
    Its manifest and lock file are written for you, and you go on in a fresh sandbox that has it, with your
    changes and an empty /tmp. A release must be a week old, and install without running a script."""

    name: str
    version: str = Field("", description="A range, as the ecosystem writes them. By default, the newest.")
    remove: bool = False
    development: bool = Field(False, description="True if only tests and tools need it.")
    folder: str = Field("", description="The manifest's folder, if that is not the root.")
    ecosystem: str = Field("", description="`python`, `node`, `go` or `rust`, if the folder has several.")

    def use(self, desk: Desk) -> str:
        try:
            written, dependencies = desk.tracked.request_package(PackageRequest(**self.model_dump()))
        except DependencyError as error:
            raise ToolError(f"{error}\n{clip(error.log, MAX_OUTPUT)}".strip()) from None
        lines = [f"{each.name}: {each.old or 'absent'} -> {each.new or 'absent'}" for each in dependencies]
        wrote = [f"Wrote {', '.join(written)}, which you must list in `files`."] if written else []
        installed = "Against the base:" if lines else "The installed packages are those of the base."
        return "\n".join([*wrote, installed, *lines])


TOOLS: dict[str, type[Tool]] = {
    "shell": Shell,
    "view": View,
    "edit": Edit,
    "search": Search,
    "compare": Compare,
    "package": Package,
}
COMMON_TOOLS = ("shell", "view", "edit", "search")


def describe_comparison(comparison: Comparison) -> str:
    taken = "".join(f"\n[screenshot taken. {each.caption}]" for each in comparison.pictures)
    if not comparison.differs:
        return f"The same on both:\n{comparison.before}{taken}"
    return f"On the base:\n{comparison.before}\n\nWith the change:\n{comparison.after}{taken}"


def describe_hit(hit: Hit) -> str:
    lines = [hit.path]
    if hit.definitions:
        lines.append("    " + ", ".join(f"{d.name} ({d.start}-{d.end})" for d in hit.definitions[:4]))
    if hit.tests:
        lines.append(f"    tests: {', '.join(hit.tests[:3])}")
    return "\n".join(lines)


def _check_command(command: str) -> None:
    if "\0" in command:
        raise ToolError("A command cannot hold a NUL character.")


def _target(desk: Desk, name: str) -> str:
    """The target that the model named, or the workspace's present one if it named none."""
    if not name:
        return desk.workspace.target
    target = "" if name == "." else name.strip("/").removeprefix("./")
    if target not in desk.workspace.targets:
        known = ", ".join(each or "." for each in desk.workspace.targets)
        raise ToolError(f"There is no such target. Choose from: {known}")
    return target


def _describe_result(result: Result, timeout: int) -> str:
    output = _COLOUR.sub("", result.output).rstrip() or "(no output)"
    if result.timed_out:
        return f"{output}\n[killed after {timeout} s]"
    if result.out_of_memory:
        return f"{output}\n[out of memory; exit status {result.exit_code}]"
    return output if result.ok else f"{output}\n[exit status {result.exit_code}]"


def _read(desk: Desk, path: str) -> str:
    try:
        return desk.workspace.sandbox.read(path, 4 * MIB).decode(errors="surrogateescape")
    except OSError as error:
        raise ToolError(f"Cannot read {path}: {error.strerror or error}") from None


def _is_utf8(text: str) -> bool:
    """Whether a file holds no byte of another encoding, and does not declare one in its first lines."""
    declared = _DECLARED_ENCODING.search("\n".join(text.split("\n", 2)[:2]))
    return printable(text) == text and "\x1b$" not in text and not declared


def _lines(text: str) -> list[str]:
    """Split as grep and tracebacks count: `splitlines` would break at form feeds too."""
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")]


def _numbered(lines: list[str], start: int, end: int) -> str:
    numbers = range(max(start, 1), min(end, len(lines)) + 1)
    return "\n".join(f"{number}\t{clip(lines[number - 1], 1000)}" for number in numbers)


def _nearest(lines: list[str], old: str) -> str:
    wanted = old.split("\n")
    offset, anchor = max(enumerate(wanted), key=lambda item: len(item[1].strip()))
    stripped = [line.strip()[:200] for line in lines]
    close = difflib.get_close_matches(anchor.strip()[:200], stripped, n=1)
    if not close:
        return ""
    start = stripped.index(close[0]) + 1 - offset
    return f" The closest text is:\n{clip(_numbered(lines, start - 1, start + len(wanted)), 3000)}"
