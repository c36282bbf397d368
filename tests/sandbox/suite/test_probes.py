"""Rule 4: which lines count, and whether running them is seen."""

import pytest

from sandbox.config import RepoConfig
from sandbox.suite.probes.probes import make_probes
from sandbox.suite.run import Suites
from sandbox.suite.runner import Case, Request, Selection
from sandbox.suite.targets import Targets
from tests.builders import Executable
from tests.sandbox.gate.project import IMPORT, RIGHT, code, open_project

OLD = code('''
    """About."""
    LIMIT = 1
    class Box:
        size = 1
        def grow(self, by=1):
            """Grow."""
            self.check()
            return max(
                self.size,
                by,
            )
''')


@pytest.mark.parametrize(
    ("new", "lines"),
    [
        (OLD.replace("LIMIT = 1", "LIMIT = 2"), [2]),
        (OLD.replace("size = 1", "size = 2"), [4]),
        (OLD.replace("by=1", "by=2"), [5, 7]),
        (OLD.replace("   by,", "   by + 1,").replace("LIMIT = 1", "LIMIT = 2"), [8]),
        (OLD + "def one(): return 1\nMORE = 1\n", [12]),
        (OLD.replace("check()", "check()  # Why.").replace("Grow.", "Grow it.").replace("About", "On"), []),
        (OLD.replace("        self.check()\n", ""), [7]),
        (OLD.replace("\n", "\r\n"), []),
    ],
)
def test_lines_that_count(trees, new, lines):
    changes = trees.repository.changes(trees.tree({"box.py": OLD}), trees.tree({"box.py": new}))
    probes = make_probes(trees.repository, changes, ["python"])
    assert probes.reach([]).lines == tuple(f"box.py:{line}" for line in lines)


def test_other_files_are_named_as_unmeasured(trees):
    tree = trees.tree({"a.json": "{}", "b.py": "x = (", "c.py": b"\xff\0"})
    probes = make_probes(trees.repository, trees.repository.changes(trees.base, tree), ["python"])
    assert (probes.files, probes.unmeasured) == ({}, ["a.json", "b.py", "c.py"])


PREAMBLE = '\ufeff"""Carts."""\nfrom __future__ import annotations\n'
SCRIPT = Executable("#!/usr/bin/env python\ndef main():\n    print(1)\nmain()\n")
CHILD = "subprocess.run([sys.executable, '-I', 'bin/till'], env={}, check=True)"
THREAD = "t = threading.Thread(target=total, args=[[]]); t.start(); t.join()"


@pytest.fixture(scope="module", params=["3.11", "3.12"])
def traced(request, any_backend, tmp_path_factory):
    """Lines are watched in another way from Python 3.12 on."""
    config = f'[environment]\npython = "{request.param}"'
    with open_project(tmp_path_factory.mktemp("traced"), any_backend, config=config) as opened:
        yield opened


def suites_of(project):
    targets = Targets.of(project.repository, project.base, RepoConfig())
    return Suites(project.repository, project.environment, targets)


@pytest.mark.parametrize(
    ("fix", "body", "executed"),
    [
        ({"till/cart.py": PREAMBLE + RIGHT}, THREAD, True),
        ({"bin/till": SCRIPT}, CHILD, True),
        ({"till/__init__.py": "RATE = 2\n"}, "pass", True),
        ({"till/cart.py": "def total(lines): return 0\n"}, "pass", False),
        ({"till/cart.py": RIGHT}, "chosen or total([])", False),
    ],
    ids=["thread", "isolated child", "at import", "only defined", "by another case"],
)
def test_reach(traced, fix, body, executed):
    test = IMPORT + code(f"""
        import pytest, subprocess, sys, threading
        @pytest.mark.parametrize("chosen", [True, False])
        def test_it(chosen):
            {body}
    """)
    changes = traced.repository.changes(traced.base, traced.tree(fix))
    case = Case("tests/test_it.py::test_it[True]", "tests/test_it.py::test_it", "tests/test_it.py", "passed")
    tree = traced.tree(fix, {"tests/test_it.py": test})
    assert suites_of(traced).reach(tree, changes, [case]).executed is executed


def test_a_run_ends_once_it_has_left_the_awaited_files(project):
    test = "import time\ndef test_it():\n    open('/tmp/seen', 'w')\n    time.sleep(3600)\n"
    request = Request(Selection(frozenset(["tests/test_it.py"])), until=frozenset(["/tmp/seen"]))
    report = suites_of(project).run(project.tree({"tests/test_it.py": test}), request)
    assert (report.unfinished, report.cases) == ("it had shown all that was asked", [])
