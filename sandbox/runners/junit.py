"""Any command that writes JUnit XML. It is all or nothing: single tests can be neither chosen nor planted."""

import posixpath
import re
import shlex
import time
from collections.abc import Container, Iterator, Sequence
from xml.etree import ElementTree

from sandbox.backends.interface import Sandbox
from sandbox.runners.interface import Case, Report, Request, Runner, Selection, Status, Unloaded
from sandbox.runners.texts import details, distinct, message, name

_TEST_SIDE = re.compile(
    r"(^|/)(tests?|specs?|t|__tests__|__snapshots__|testdata|fixtures)/"
    r"|(^|/)(test[_-][^/]*|[^/]*([._-](tests?|spec)|[a-z]Tests?)\.\w+|conftest\.py|\.mocharc\.\w+|\.rspec|phpunit\.xml[^/]*)$"
)
_OUTCOMES: dict[str, Status] = {"error": "failed", "failure": "failed", "skipped": "skipped"}
_MAX_FILES = 5000


class JUnitRunner(Runner):
    name = "junit"
    plants = False

    @property
    def _command(self) -> str:
        return (self.config.command or "").strip()

    def is_test_side(self, path: str) -> bool:
        """What the command names could write any report it liked."""
        words = {word.removeprefix("./") for word in re.findall(r"[\w./-]+", self._command)}
        listed = any(f"{path}/".startswith(f"{posixpath.normpath(each)}/") for each in self.config.paths)
        return (
            listed
            or bool(_TEST_SIDE.search(path))
            or path in words
            or (path == "Makefile" and "make" in words)
        )

    def is_test_file(self, path: str) -> bool:
        return self.is_test_side(path)

    def declared(self, source: bytes) -> list[str]:
        """In an unknown language, any line that speaks of a test may be one."""
        return re.findall(r"(?im)^.{0,200}?(?:test|\bit\b).{0,200}", source.decode(errors="replace"))

    def instructions(self) -> str:
        return f"Run the tests with: {self._command}\nIt writes the results to {self.config.report}."

    def command(self, cases: Sequence[Case]) -> str:
        return self._command

    def run(self, sandbox: Sandbox, tree: str, request: Request) -> Report:
        # Only the wildcards are left for the shell to expand.
        pattern = "".join(
            part if "*" in part else shlex.quote(part)
            for part in re.split(r"(\*+)", self.config.report or "")
            if part
        )
        each = f"shopt -s globstar nullglob; for file in {pattern}; do"
        limit, began = request.timeout or self.config.suite_timeout, time.monotonic()
        sandbox.run(f'{each} rm -f -- "$file"; done', timeout=60)
        result = sandbox.run(
            self._command, timeout=limit, env={"PYTHONHASHSEED": str(request.seed)}, max_output=8000
        )
        listed = sandbox.run(f'{each} [ ! -f "$file" ] || echo "$file"; done', timeout=60, max_output=1 << 20)
        cases: list[Case] = []
        unloaded, selection = [], request.selection
        try:
            for path in listed.output.splitlines()[:_MAX_FILES]:
                cases += read_report(sandbox.read(path), self.entries(tree))
            problem = (
                ""
                if cases or result.ok
                else f"The command ended with status {result.exit_code}, and reported no test."
            )
        except (OSError, ValueError) as error:
            problem = f"The report cannot be read: {error}"
        if problem or not listed.output:
            line = problem or f"The command wrote no {self.config.report}."
            unloaded = [Unloaded("", "unloadable", message(line), details(result.output))]
        elif not result.ok and not result.timed_out and all(case.status != "failed" for case in cases):
            line = f"The command ended with status {result.exit_code}, though no test failed."
            cases.append(Case("(the command)", "(the command)", "", "failed", line, details(result.output)))
        return Report(
            cases=distinct(cases),
            unloaded=[] if result.timed_out else unloaded,
            plants=0,
            selection=None if selection is None else Selection(frozenset([""])),
            unfinished=f"it took longer than `suite_timeout`, {limit:g} s" if result.timed_out else None,
            started=bool(cases) or result.ok or result.timed_out,
            seconds=time.monotonic() - began,
        )


def read_report(report: bytes, files: Container[str]) -> Iterator[Case]:
    """Raises `ValueError` for anything but XML. `files` are the project's own."""
    if b"<!ENTITY" in report.replace(b"\0", b""):
        raise ValueError("it declares entities")
    try:
        root = ElementTree.fromstring(report.lstrip())
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(f"it is not XML ({error})") from None
    for suite in root.iter():
        for test in suite.findall("testcase"):
            owner, title = test.get("classname") or suite.get("name", ""), test.get("name", "")
            found = next((child for tag in _OUTCOMES for child in test.findall(tag)), None)
            test_id = name(f"{owner}::{title}" if owner else title)
            file = test.get("file", "").removeprefix("./")
            status: Status = "passed" if found is None else _OUTCOMES[found.tag]
            if status == "passed" and test.get("status") in ("notrun", "disabled", "skipped"):
                status = "skipped"
            text = "" if found is None else "".join(found.itertext())
            line = "" if found is None else found.get("message") or text
            yield Case(
                test_id,
                re.sub(r"\[.*\]$", "", test_id),
                file if file in files else "",
                status,
                message(line),
                details(text),
            )
