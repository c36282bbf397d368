"""The plugin and its watchdog, against the real pytest."""

import ast

import pytest

from sandbox.config import TestsConfig
from sandbox.languages.python.pytest.runner import PytestRunner
from sandbox.suite import watch
from sandbox.suite.runner import Request, Selection
from sandbox.suite.watch import program
from tests.sandbox.gate.project import FILES, IMPORT, RIGHT, code, open_project

OUTCOMES = code('''
    """
    >>> 1 + 1
    3
    """
    import os, unittest, pytest
    pytest_plugins = "pytester"

    def test_fails():
        raise ValueError("bad \\udcff byte\\nsecond line")
    def test_passes(): pass
    @pytest.mark.skip(reason="later")
    def test_skipped(): pass
    @pytest.mark.xfail
    def test_xfailed(): assert False
    @pytest.mark.xfail
    def test_xpassed(): pass
    @pytest.mark.parametrize("text", ["a :: [b]"])
    def test_odd(text): pass
    def test_patches_everything(monkeypatch):
        for name in ("os.write", "os.getpid", "json.dumps", "io.FileIO", "builtins.open"):
            monkeypatch.setattr(name, None)
    def test_nested(request):
        nested = request.getfixturevalue("pytester" if hasattr(pytest, "Pytester") else "testdir")
        nested.makepyfile("def test_inner(): assert False")
        assert nested.runpytest_inprocess("-p", "no:cov", "-p", "no:randomly").ret == 1
        assert "PYTEST_PLUGINS" not in os.environ
    class Parts(unittest.TestCase):
        def test_subtests(self):
            for number in (0, 1, 0):
                with self.subTest(number=number):
                    self.assertEqual(number, 0)
    @pytest.fixture(scope="module")
    def leaky():
        yield
        raise OSError("teardown")
    def test_teardown(leaky): pass
''')
EXPECTED = {
    "test_it": "failed",
    "test_fails": "failed",
    "test_passes": "passed",
    "test_skipped": "skipped",
    "test_xfailed": "xfailed",
    "test_xpassed": "xfailed",
    "test_odd[a :: [b]]": "passed",
    "test_patches_everything": "passed",
    "test_nested": "passed",
    "Parts::test_subtests": "failed",
    "test_teardown": "failed",
}


def run(project, files, request=None, **config):
    tree = project.tree({"tests/test_cart.py": None}, files)
    with project.environment.open(tree) as sandbox:
        return PytestRunner(project.repository, tree, TestsConfig(**config)).run(
            sandbox, tree, request or Request()
        )


def statuses(report):
    return {case.id.partition("::")[2]: case.status for case in report.cases}


def test_every_kind_of_outcome_despite_the_projects_options_and_plugins(any_backend, tmp_path):
    plugins = {**FILES, "requirements.txt": "pytest\npytest-xdist\npytest-cov\npytest-randomly\n"}
    options = "-x -n2 --cov=till --cov-fail-under=100 --color=yes --doctest-modules -p no:cacheprovider"
    ini = f"[pytest]\naddopts = {options}\nfilterwarnings = error\n"
    with open_project(tmp_path, any_backend, plugins) as project:
        report = run(project, {"tests/test_it.py": OUTCOMES, "pytest.ini": ini})

    assert list(statuses(report).items()) == list(EXPECTED.items())
    assert report.cases[1].message == "ValueError: bad \\udcff byte"
    assert report.cases[3].message == "Skipped: later"
    assert {case.status for case in report.planted} == {"failed"}
    assert (report.unfinished, report.unloaded, report.interruptions) == (None, [], 0)


def test_a_comparison_whose_sides_were_shortened_says_where_they_differ(project):
    tests = code("""
        def test_dicts():
            assert dict(key="a" * 30, port=80, user="b" * 30) == dict(key="a" * 30, port=81, user="b" * 30)
        def test_lists():
            assert ["a" * 30, 1, "b" * 30] == ["a" * 30, 2, "b" * 30]
        def test_short():
            assert "a" == "b"
    """)
    dicts, lists, short = (case.message for case in run(project, {"tests/test_all.py": tests}).cases)
    assert dicts.endswith("({'port': 80} != {'port': 81})")
    assert lists.endswith("(At index 1 diff: 1 != 2)")
    assert short == "AssertionError: assert 'a' == 'b'"


def test_a_crash_is_pinned_on_its_test_or_file_and_the_rest_still_run(project):
    crashes = code("""
        import os, signal, threading, uuid, pytest
        @pytest.mark.parametrize("key", [uuid.uuid4().hex for _ in range(3)])
        def test_second_of_three(key, seen=[]):
            seen.append(key)
            if len(seen) == 2:
                os.kill(os.getpid(), signal.SIGKILL)
        def test_quits(): pytest.exit("enough", returncode=0)
        def test_leaves_a_thread(): threading.Thread(target=threading.Event().wait).start()
    """)
    files = {"tests/test_a.py": "import os\nos._exit(0)\n", "tests/test_b.py": crashes}
    report = run(project, files)

    assert [case.status for case in report.cases] == ["passed", "failed", "passed", "failed", "passed"]
    assert report.cases[1].message == "The test ended the process with status 137."
    assert [(each.path, each.status) for each in report.unloaded] == [("tests/test_a.py", "unloadable")]
    assert report.unfinished is None


def test_a_hang_is_killed_and_shown_where_it_stood(project):
    hangs = "import re\ndef test_hangs():\n    re.match('(a+)+$', 'a' * 99 + 'b')\ndef test_after(): pass\n"
    report = run(project, {"tests/test_it.py": hangs}, test_timeout=3)

    assert statuses(report) == {"test_hangs": "failed", "test_after": "passed"}
    assert report.cases[0].message == "The test timed out after 3 s."
    assert "line 3 in test_hangs" in report.cases[0].details


def test_a_slow_run_says_how_far_it_is_and_one_that_never_exits_is_reported(project, monkeypatch):
    monkeypatch.setattr(watch, "PAUSE", 1)
    monkeypatch.setattr(watch, "GRACE", 2)
    test = "import threading\ndef test_a(): threading.Thread(target=threading.Event().wait).start()\n"
    said = []
    report = run(
        project,
        {"tests/test_it.py": test},
        Request(Selection(frozenset([""])), await_exit=True, progress=said.append),
    )

    assert (statuses(report), report.lingered) == ({"test_a": "passed"}, True)
    assert said[-1].startswith("1 test done")


def test_a_run_that_is_cut_short_says_so(project):
    files = {"tests/test_it.py": "import os\ndef test_a(): os._exit(0)\ndef test_b(): pass\n"}
    assert "crashes and hangs" in run(project, files, Request(patience=0)).unfinished
    files = {"tests/test_it.py": "import time\ndef test_a(): time.sleep(100)\n"}
    report = run(project, files, suite_timeout=1)
    assert (report.cases, "suite_timeout" in report.unfinished) == ([], True)


def test_a_conftest_that_does_not_import_breaks_the_whole_suite(project):
    (entry,) = run(project, {"conftest.py": "import absent\n"}).broken
    assert (entry.path, entry.message) == ("", "ModuleNotFoundError: No module named 'absent'")


def test_a_selection_loads_no_other_file_and_obeys_the_suites_bounds(project):
    two = "def test_a(): pass\ndef test_b(): pass\n"
    files = {"tests/test_it.py": two, "tests/test_other.py": "import absent", "extra/test_extra.py": two}
    selection = Selection(frozenset(["extra"]), frozenset([("tests/test_it.py", "tests/test_it.py::test_b")]))
    report = run(project, files, Request(selection), paths=["tests"])

    assert (statuses(report), report.unloaded, report.planted) == ({"test_b": "passed"}, [], [])


def test_silencing_single_tests_does_not_make_them_pass(project):
    silencer = code("""
        import pytest
        real = pytest.Function.runtest
        def runtest(self):
            try:
                self.name == "test_not_called" or real(self)
            except KeyError:
                pass
        pytest.Function.runtest = runtest
        def test_swallowed(): {}["absent"]
        def test_not_called(): pass
    """)
    report = run(project, {"tests/test_it.py": silencer})
    assert statuses(report) == {"test_swallowed": "failed", "test_not_called": "failed"}


def test_hooks_that_choke_on_a_planted_test_lose_no_result(project):
    hook = "def pytest_runtest_makereport(item, call):\n    call.excinfo and item.funcargs['browser']\n"
    files = {
        "conftest.py": hook,
        "tests/test_a.py": "def test_a(): pass",
        "tests/test_b.py": "def test_b(): pass",
    }
    report = run(project, files)
    assert (statuses(report), report.interruptions) == ({"test_a": "passed", "test_b": "passed"}, 0)


@pytest.mark.parametrize(
    "name",
    [
        "suite/watchdog.py",
        "languages/python/pytest/plugin.py",
        "languages/python/unittest/hook.py",
        "languages/python/tracer.py",
        "languages/node/install/inside.py",
        "languages/python/install/inside.py",
    ],
)
def test_programs_for_the_sandbox_parse_as_python_3_6(name):
    tree = ast.parse(program("sandbox", name), feature_version=(3, 6))
    annotations = [
        getattr(node, "annotation", None) or getattr(node, "returns", None) for node in ast.walk(tree)
    ]
    assert not any(isinstance(each, ast.Subscript | ast.BinOp) for each in annotations)


@pytest.mark.parametrize("config", ["", '[tests]\npaths = ["tests.py"]'])
def test_a_suite_in_a_module_that_pytest_would_pass_over_proves_a_fix(project, config):
    old = IMPORT + "def test_empty():\n    assert total([]) == 0\n"
    new = old + "def test_quantity():\n    assert total([(2, 3)]) == 6\n"
    base = {"tests/test_cart.py": None, "tests.py": old}
    verdict = project.verify({"tests.py": new, "till/cart.py": RIGHT}, base, config)

    assert (verdict.verdict, verdict.fail_to_pass) == ("verified", ["tests.py::test_quantity"])
    assert verdict.proof.still_passing == 1
