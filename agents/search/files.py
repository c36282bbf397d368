"""Which files of a commit are worth searching, and what part each plays."""

import re
import tempfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cache

from sandbox.git.repository import EXECUTABLE, FILE, Repository
from sandbox.languages.names import looks_like_test, module, named_as_test
from sandbox.languages.registry import language_of

MAX_BYTES = 1_000_000

_VENDORED = re.compile(
    r"(^|/)(node_modules|bower_components|_?vendor(ed)?|third[-_]?party|3rdparty|site-packages|\.yarn"
    r"|\.?venv/(lib|bin)|__pycache__)/|^dist/",
    re.IGNORECASE,
)
_GENERATED = re.compile(
    r"([.-]min\.(js|css)|\.(js|css)\.map|\.lock|-lock\.(json|yaml)|^go\.sum|_pb2(_grpc)?\.pyi?|\.pb\.\w+"
    r"|\.(pot?|mo|xlf|svg|png|jpe?g|gif|ico|pdf|eps|woff2?|ttf|gz|zip))$",
    re.IGNORECASE,
)
_GENERATED_HEADER = re.compile(
    rb"^[ \t]*(#|//|/?\*|<!--|--|;|\"\"\").{0,200}?"
    rb"(@generated\b|generated\b.{0,200}\bdo not (edit|modify)|do not (edit|modify)\b.{0,200}generated\b)",
    re.IGNORECASE | re.MULTILINE,
)
_ASIDE_FOLDER = re.compile(r"^(docs?|_?examples?|samples?|tutorials?|galler(y|ies)|bench(es|marks?)?)/")
_OTHER_CODE = re.compile(r"\.(pyx|c|h|cc|[ch]pp|cs|java|kt|scala|rb|php|swift|lua|exs?|dart|vue|svelte|sh)$")
_TESTED_IN = {"pyx": "py", "vue": "js", "svelte": "js"}


class Role(Enum):
    SOURCE = "source"
    TEST = "test"
    OTHER = "other"
    """Documentation, examples, configuration and data."""


@dataclass(frozen=True)
class File:
    path: str
    blob: str
    role: Role


def searchable(repository: Repository, commit: str) -> list[File]:
    """The commit's regular files, less those vendored or generated, going by `.gitattributes` or the path."""
    blobs = {
        p: entry.blob for p, entry in repository.entries(commit).items() if entry.mode in (FILE, EXECUTABLE)
    }
    declared = _declared_foreign(repository, commit, blobs)
    is_vendored, is_generated = cache(_VENDORED.search), cache(_GENERATED.search)

    def seems_foreign(path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return bool(is_vendored(f"{folder}/") or is_generated(name))

    return [
        File(path, blob, role(path))
        for path, blob in blobs.items()
        if not declared.get(path, seems_foreign(path))
    ]


def _declared_foreign(repository: Repository, commit: str, blobs: Mapping[str, str]) -> dict[str, bool]:
    """The paths that GitHub's attributes declare to be vendored or generated, or declare not to be."""
    rules = sizes(repository, [blob for path, blob in blobs.items() if path.endswith(".gitattributes")])
    small = (blob for blob, size in rules.items() if size <= MAX_BYTES)
    if not [
        content
        for content in repository.blobs(small)
        if re.search(rb"linguist-(vendored|generated)", content)
    ]:
        return {}
    paths = "".join(f"{path}\0" for path in blobs).encode(errors="surrogateescape")
    with tempfile.TemporaryDirectory(dir=repository.folder) as scratch:
        index = {"GIT_INDEX_FILE": f"{scratch}/index"}
        repository.git("read-tree", commit, env=index)
        question = ("--cached", "--stdin", "-z", "linguist-vendored", "linguist-generated")
        answer = repository.git("check-attr", *question, stdin=paths, env=index)
    fields = answer.decode(errors="surrogateescape").split("\0")[:-1]
    found: dict[str, bool] = {}
    for path, value in zip(fields[::3], fields[2::3], strict=True):
        if value != "unspecified":
            found[path] = found.get(path, False) or value not in ("unset", "false")
    return found


def sizes(repository: Repository, blobs: Collection[str]) -> dict[str, int]:
    """The size in bytes of each blob, leaving out those that the clone lacks."""
    request = "".join(f"{blob}\n" for blob in blobs).encode()
    listed = repository.git("cat-file", "--batch-check=%(objectsize)", "--buffer", stdin=request).splitlines()
    return {blob: int(size) for blob, size in zip(blobs, listed, strict=True) if size.isdigit()}


def written_by_hand(content: bytes) -> bool:
    """False for content that is binary, minified or declared to be generated."""
    minified = len(content) > 5000 and len(content) > 500 * (content.count(b"\n") + 1)
    return not (b"\0" in content[:8000] or minified or _GENERATED_HEADER.search(content[:1000]))


def is_code(path: str) -> bool:
    return bool(language_of(path) or _OTHER_CODE.search(path)) and not path.endswith(".pyi")


def role(path: str) -> Role:
    if looks_like_test(path):
        return Role.TEST
    return Role.SOURCE if is_code(path) and not _ASIDE_FOLDER.search(path) else Role.OTHER


def holds_tests(path: str) -> bool:
    """False for a suite's helpers and data, as far as the language's naming rules tell them apart."""
    language = language_of(path)
    if language and language.named_tests:
        return named_as_test(path) and module(path)[-1] != "conftest"
    return role(path) is Role.TEST and is_code(path)


def family(path: str) -> str:
    """The same for a source file and the files that could test it."""
    extension = path.rpartition(".")[2]
    language = language_of(f"file.{_TESTED_IN.get(extension, extension)}")
    return language.name if language else extension
