"""Which paths of a Python project belong to its tests. A folder's name hints, and its content decides."""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from fnmatch import translate

from sandbox.git.repository import SUBMODULE, Entry, Repository
from sandbox.languages.python.pytest.settings import OWN_FILES, read_settings, words
from sandbox.suite.runner import lineage

_RUNNER_FILES = {*OWN_FILES, "conftest.py", "tox.ini", ".coveragerc"}
_RUNNER_SHADOWS = {"pytest.py", "sitecustomize.py", "usercustomize.py"}
_ALWAYS_TESTS = re.compile(r"tests|__tests__|__snapshots__|test[-_]?data", re.IGNORECASE)
_MAYBE_TESTS = re.compile(r"testing|(.*[-_]|unit)?tests?([-_].*|suite)?|specs?|e2e", re.IGNORECASE)
_TOP_LEVEL_HELPERS = re.compile(r"test(s|ing)?_?(utils?|helpers?|support)(\.py)?|test_\w+\.py|fixtures")
_USUAL_NAMES = ("test_*.py", "*_test.py")
_OTHER_NAME = re.compile(r"(?:.*/)?(tests?|tests_\w+|\w+_tests)\.py")
_TEST_CASE = re.compile(rb"^class \w+\(.*TestCase", re.MULTILINE)
_SOURCE_ROOTS = ("", "src", "lib")
_TEST = re.compile(rb"^[ \t]*(?:async[ \t]+)?def[ \t]+(test\w*)", re.MULTILINE)
_SIGNS_OF_TESTS = re.compile(
    rb"^[ \t]*(?:async )?def test_|^def test|^class (?:Test|\w+\(.*Test)|^(?:import|from) pytest", re.M
)
_IMPORT = re.compile(rb"^[ \t]*(?:from|import)[ \t]+(\w+)", re.MULTILINE)


def declared_tests(source: bytes) -> list[str]:
    return [name.decode() for name in _TEST.findall(source)]


def _other_modules(
    repository: Repository,
    entries: Mapping[str, Entry],
    listed: Sequence[str],
    settings: Mapping[str, object],
) -> set[str]:
    """A `tests.py` may as well be source. It counts if it is listed, or is plainly a suite without pytest."""
    paths = [path for path in filter(_OTHER_NAME.fullmatch, entries) if path in listed or not settings]
    return {
        path
        for path, source in zip(paths, repository.blobs(entries[path].blob for path in paths), strict=True)
        if _TEST.search(source) and (path in listed or "/" not in path or _TEST_CASE.search(source))
    }


def _matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """As in pytest, a pattern with a slash fits the end of a path, and any other a file's name."""
    fits = [(re.compile(translate(f"*/{each}" if "/" in each else each)), "/" in each) for each in patterns]

    def matches(path: str) -> bool:
        name = path.rpartition("/")[2]
        return name.endswith(".py") and any(fit.match(f"/{path}" if whole else name) for fit, whole in fits)

    return matches


class Layout:
    def __init__(
        self, repository: Repository, base: str, paths: Sequence[str], patterns: Sequence[str] = ()
    ) -> None:
        """`patterns` name test modules for a runner that does not read pytest's settings."""
        settings = read_settings(repository, base)
        self._listed = [posixpath.normpath(path) for path in paths or words(settings.get("testpaths"))]
        entries = {path: entry for path, entry in repository.entries(base).items() if entry.mode != SUBMODULE}
        chosen = list(patterns) or words(settings.get("python_files"))
        others = set() if chosen else _other_modules(repository, entries, self._listed, settings)
        self.other_names = sorted(set(map(posixpath.basename, others)))
        """Those of test modules that pytest would pass over unless it is told."""
        self.patterns = chosen or [*_USUAL_NAMES, *self.other_names]
        self._named_as_test = _matcher(self.patterns)
        self._named_plainly = _matcher(pattern for pattern in self.patterns if pattern != "*.py")
        self._files = entries.keys()
        self._folders = {each for folder in set(map(posixpath.dirname, entries)) for each in lineage(folder)}
        named = sorted({*filter(_matcher(chosen or _USUAL_NAMES), entries), *others})
        plain_names = "python_functions" not in settings and "python_classes" not in settings
        sources = zip(named, repository.blobs(entries[path].blob for path in named), strict=True)
        by_name_alone = not plain_names and "*.py" not in self.patterns
        self._modules = {
            path: entries[path].blob
            for path, source in sources
            if by_name_alone or _SIGNS_OF_TESTS.search(source)
        }
        """The blob of each module that holds tests."""
        self._repository = repository
        self._roots = self._find_roots()

    def is_test_file(self, path: str) -> bool:
        return self._named_as_test(path) and self.is_test_side(path) and not path.endswith("conftest.py")

    def is_test_side(self, path: str) -> bool:
        name = posixpath.basename(path)
        if name in _RUNNER_FILES or path in _RUNNER_SHADOWS or path in self._modules:
            return True
        if _TOP_LEVEL_HELPERS.fullmatch(path.partition("/")[0]):
            return True
        if any(self._holds_tests(folder) for folder in lineage(path)[1:-1]):
            return True
        if not name.endswith(".py"):
            return name.startswith("test_")
        # An existing module with a test's name and no tests in it is source, like a library's test_utils.py.
        return path not in self._files and self._named_plainly(path)

    def _holds_tests(self, folder: str) -> bool:
        parent, name = posixpath.split(folder)
        if folder in self._roots or _ALWAYS_TESTS.fullmatch(name) or f"{folder}.py" in self._modules:
            return True
        if folder not in self._folders and folder in self._listed:
            return True
        return not parent and name in ("test", "testing") and f"{folder}/__init__.py" not in self._files

    def _find_roots(self) -> set[str]:
        roots = set()
        unnamed: dict[str, list[str]] = {}
        for module in self._modules:
            above = lineage(module)[1:-1]
            # Only the nearest: numpy/testing/tests makes no test folder of numpy/testing.
            if nearest := next(
                (each for each in above if _MAYBE_TESTS.fullmatch(posixpath.basename(each))), None
            ):
                roots.add(nearest)
                roots.update(top for top in above[-1:] if _MAYBE_TESTS.fullmatch(top))
            elif above:
                unnamed.setdefault(above[-1], []).append(module)
        return roots | {top for top, modules in unnamed.items() if self._tests_something_else(top, modules)}

    def _tests_something_else(self, top: str, modules: list[str]) -> bool:
        """Whether a top-level folder of another name holds tests alone, not tests beside their source."""
        if top in _SOURCE_ROOTS:
            return False
        packages = {
            each for module in modules for each in lineage(module) if f"{each}/__init__.py" in self._files
        }
        if packages and top not in self._listed:
            return False
        subjects = {re.sub(r"(?<=/)test_(?=[^/]*$)|_test(?=\.py$)", "", module) for module in modules}
        if any(subject in self._files and subject not in self._modules for subject in subjects):
            return False
        sources = self._repository.blobs(self._modules[module] for module in modules)
        imported = {name.decode() for source in sources for name in _IMPORT.findall(source)} - {top}
        places = [posixpath.join(root, name) for root in _SOURCE_ROOTS for name in imported]
        return any(place in self._folders or f"{place}.py" in self._files for place in places)
