"""What a path says about a file, in any language. A runner refines this with its project's settings."""

import re

_TEST_NAME = re.compile(
    r"test_.*|.*(_tests?|_spec|\.test|\.spec|[a-z]Tests?)\.\w+|tests\.\w+|conftest\.py", re.DOTALL
)
# Inside a package, `test` and `testing` usually hold helpers that are shipped to its users.
_TEST_FOLDER = re.compile(r"(^|/)(tests|__tests__|__mocks__|testdata|src/test)/|^(test|testing|spec|e2e)/")
_TEST_AFFIX = re.compile(r"^(unit)?tests?(_|$)|[._](tests?|spec)$|Tests?$")
_FOLDER_STEMS = ("__init__", "index", "mod")


def looks_like_test(path: str) -> bool:
    """Tests, with their helpers and data. A path that ends in `/` is a folder."""
    return named_as_test(path) or bool(_TEST_FOLDER.search(path))


def named_as_test(path: str) -> bool:
    return bool(_TEST_NAME.fullmatch(path.rpartition("/")[2]))


def subject(path: str) -> str:
    """What a file is about: `parser` for `_parser.py`, `test_parser.py` and `parser/tests.py` alike."""
    for part in reversed(module(path)):
        if name := _TEST_AFFIX.sub("", part).strip("_"):
            return name.lower()
    return ""


def module(path: str) -> tuple[str, ...]:
    """The name by which a file is imported: `a/b/__init__.py` and `a/b.rs` are both `a`, `b`."""
    *folders, name = path.split("/")
    stem = name.rpartition(".")[0] or name
    return tuple(folders) if folders and stem in _FOLDER_STEMS else (*folders, stem)
