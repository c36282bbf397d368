"""Copies of a fix's source files that leave a mark for each changed statement that runs.

The marks are made by the files themselves, so they come from every process, however it was started or
compiled, and nothing has to be installed.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from sandbox.backends.interface import Sandbox
from sandbox.common.text import printable
from sandbox.git.repository import Change, Repository
from sandbox.languages.language import MARKS
from sandbox.languages.registry import language_of
from sandbox.syntax.code import Statement
from sandbox.syntax.statements import compare


@dataclass(frozen=True)
class Reach:
    """Whether some tests execute the lines of a fix. Lines are given as `path:number`."""

    executed: bool | None
    """None where there is nothing to measure."""
    lines: tuple[str, ...] = ()
    """Those of which one must run."""
    unmeasured: tuple[str, ...] = ()
    """Files of the fix in which the runner cannot see what runs."""
    hit: tuple[str, ...] = ()
    missed: tuple[str, ...] = ()


@dataclass
class Probes:
    files: dict[str, bytes] = field(default_factory=dict)
    points: list[tuple[str, Statement]] = field(default_factory=list)
    """Each after its file. A point's mark is its place in this list."""
    unmeasured: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    rewrites: bool = False
    """Whether a compiler may refuse the probes."""

    def lay(self, sandbox: Sandbox) -> None:
        sandbox.run(f"mkdir -p {MARKS}", timeout=60)
        for path, content in self.files.items():
            sandbox.write(path, content)

    def marks(self, sandbox: Sandbox) -> set[str]:
        return set(sandbox.run(f"ls {MARKS}", timeout=60, max_output=1 << 20).output.split())

    def awaited(self, marks: Collection[str]) -> frozenset[str]:
        """The files that the other points would leave."""
        return frozenset(f"{MARKS}/{n}" for n in range(len(self.points)) if str(n) not in marks)

    def reach(self, marks: Collection[str]) -> Reach:
        def lines(numbers: Sequence[int]) -> tuple[str, ...]:
            points = (self.points[number] for number in numbers)
            return tuple(dict.fromkeys(f"{printable(path)}:{point.line}" for path, point in points))

        every = range(len(self.points))
        hit = [number for number in every if str(number) in marks]
        # Importing a module runs its top level, which says little about a fix that has more to it.
        decisive = [number for number in every if self.points[number][1].in_function] or every
        return Reach(
            executed=not set(hit).isdisjoint(decisive) if every else None,
            lines=lines(decisive),
            unmeasured=tuple(map(printable, self.unmeasured)),
            hit=lines(hit),
            missed=lines([number for number in every if str(number) not in marks]),
        )


def make_probes(repository: Repository, fix: Sequence[Change], languages: Collection[str]) -> Probes:
    """Each change leads from the file without the fix to the file with it."""
    probes = Probes()
    for change in (change for change in fix if change.new):
        old, new = (repository.content(entry) for entry in (change.old, change.new))
        language = language_of(change.path, new)
        difference = compare(change.path, old, new)
        if (
            language is None
            or difference is None
            or (difference.statements and language.name not in languages)
        ):
            probes.unmeasured.append(change.path)
        elif difference.statements:
            numbered = enumerate(difference.statements, len(probes.points))
            probed = language.probe(change.path, new, {number: each.node for number, each in numbered})
            probes.points += [(change.path, statement) for statement in difference.statements]
            probes.files |= probed.files
            probes.variables |= probed.variables
            probes.rewrites |= probed.rewrites
    return probes
