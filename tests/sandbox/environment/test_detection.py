import tomllib
from datetime import date
from pathlib import Path

import pytest

from sandbox.config import RepoConfig
from sandbox.environment.discover import find_recipe
from sandbox.environment.files import Files
from sandbox.environment.setup import Subject
from sandbox.languages.python.install.interpreters import Interpreter, Wanted
from sandbox.languages.python.install.plan import make_plan
from sandbox.languages.python.install.poetry import requirement_lines, specifier
from sandbox.languages.python.install.project import read_project
from sandbox.languages.python.install.versions import suitable_minors

NAMED = '[project]\nname = "a"\n'
EXTRAS = NAMED + "[project.optional-dependencies]\n"


def plan_of(project, commit):
    files = Files(project.repository, commit)
    found = find_recipe(project.repository, commit, RepoConfig()).suites[0].project
    return make_plan(Subject(project.repository, commit, files, files, found, None), read_project(files))


@pytest.mark.parametrize(
    ("files", "lines", "extras"),
    [
        ({"a.py": ""}, set(), set()),
        ({"requirements.txt": "six"}, {"-r requirements.txt"}, set()),
        ({"pyproject.toml": EXTRAS + 'Tests = ["pytest"]\ndev = ["mypy"]'}, set(), {"tests"}),
        ({"pyproject.toml": EXTRAS + 'dev = ["mypy"]\ndocs = ["sphinx"]'}, set(), {"dev"}),
        (
            {
                "pyproject.toml": '[dependency-groups]\ntest = [{include-group = "B"}]\nb = '
                '["six", {include-group = "test"}]'
            },
            {"six"},
            set(),
        ),
        ({"pyproject.toml": '[tool.poetry.dev-dependencies]\nsix = "^1.2"'}, {"six>=1.2,<2"}, set()),
        ({"pyproject.toml": '[tool.poetry.group.test.dependencies]\nsix = "*"'}, {"six"}, set()),
        ({"pyproject.toml": '[tool.pdm.dev-dependencies]\ntest = ["six"]'}, {"six"}, set()),
        ({"pyproject.toml": '[tool.uv]\ndev-dependencies = ["six"]'}, {"six"}, set()),
        (
            {"hatch.toml": '[envs.default]\nfeatures = ["x"]\n[envs.test]\ndependencies = ["six"]'},
            {"six"},
            {"x"},
        ),
        (
            {
                "tox.ini": "[b]\ndeps = six\n[testenv]\nextras = x, y\ndeps =\n {[b]deps}\n"
                " -r{toxinidir}/x.txt\n old: a<1\n !old: a\n {env:B}"
            },
            {"six", "-r x.txt", "a"},
            {"x", "y"},
        ),
        ({"tox.toml": '[env_run_base]\ndeps = ["six"]'}, {"six"}, set()),
        ({"tox.toml": '[env.py]\ndeps = ["six"]\n[env.docs]\ndeps = ["sphinx"]'}, {"six"}, set()),
        (
            {"tox.toml": '[env_run_base]\ndeps = ["six"]\n[env.test]\ndeps = [{replace = "ref"}, "a"]'},
            {"six", "a"},
            set(),
        ),
        (
            {"setup.py": 'T = ["six"]\nsetup(tests_require=T + ["a"], extras_require=dict(test=T))'},
            {"six", "a"},
            {"test"},
        ),
        ({"setup.py": "setup(extras_require=computed())"}, set(), {"test", "tests", "testing"}),
        ({"setup.py": "setup()", "setup.cfg": "[options.extras_require]\ntesting = six"}, set(), {"testing"}),
        (
            {"requirements/tests.txt": "pytest", "requirements/dev.txt": "mypy"},
            {"-r requirements/tests.txt"},
            set(),
        ),
        ({"pytest.ini": "[pytest]\naddopts = --cov=a -n auto"}, {"pytest-cov", "pytest-xdist"}, set()),
        (
            {"pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = a.b\nasyncio_mode = auto"},
            {"pytest-django", "pytest-asyncio"},
            set(),
        ),
        ({"requirements/local.txt": "pytest"}, {"-r requirements/local.txt"}, set()),
        (
            {
                "pyproject.toml": EXTRAS + 'x = ["trio"]\n'
                '[tool.pytest]\nfilterwarnings = ["ignore::trio.W", "ignore::b.W"]'
            },
            {"trio"},
            set(),
        ),
        (
            {"pyproject.toml": "project = 1\ndependency-groups = [2]\ntool.poetry.group = {test = 3}"},
            set(),
            set(),
        ),
        (
            {"setup.py": "a = [a, a]\nsetup(tests_require=a)", "tox.ini": "\0[", "hatch.toml": "="},
            set(),
            set(),
        ),
    ],
)
def test_what_the_tests_need(project, files, lines, extras):
    needs = plan_of(project, project.commit(files)).needs
    assert {line for need in needs for line in need.lines} == {"pytest", *lines}
    assert {extra for need in needs for extra in need.extras} == extras


def test_pytest_is_not_installed_over_itself(project):
    plan = plan_of(project, project.commit({"pyproject.toml": '[project]\nname = "pytest"'}))
    assert not any(need.lines for need in plan.needs)


@pytest.mark.parametrize(
    ("constraint", "standard"),
    [
        ("^1.2.3", ">=1.2.3,<2"),
        ("^0.2.3", ">=0.2.3,<0.3"),
        ("^0.0", ">=0.0,<0.1"),
        ("~1.2.3", ">=1.2.3,<1.3"),
        ("~1", ">=1,<2"),
        ("1.2.*", "==1.2.*"),
        (">= 1, < 2", ">=1,<2"),
        ("~2.7 || ^3.6", ">=3.6,<4"),
        ("*", ""),
    ],
)
def test_poetry_constraints(constraint, standard):
    assert specifier(constraint) == standard


def test_poetry_tables():
    declared = {
        "python": "^3.9",
        "a": {"version": "1", "extras": ["x"], "python": "<3.11"},
        "b": {"version": "1", "optional": True},
        "c": {"path": "libs/c"},
    }
    assert requirement_lines(declared) == ["a[x]==1 ; python_version < '3.11'", "-e ./libs/c"]


def test_a_lock_pins_only_what_comes_from_an_index(project):
    lock = """package = [
        {name = "a", version = "1", source = {editable = "."}},
        {name = "Six", version = "1.15.0"},
        {name = "b", version = "1.10"},
        {name = "b", version = "1.9"},
        {name = "c", version = "1", source = {type = "git"}},
    ]"""
    assert plan_of(project, project.commit({"uv.lock": lock})).constraints == ["b>=1.9,<=1.10", "six==1.15.0"]


@pytest.mark.parametrize(
    ("files", "day", "best"),
    [
        ({}, date(2016, 1, 1), 7),
        ({}, date(2021, 5, 14), 9),
        ({}, date(2023, 11, 1), 11),
        ({"pyproject.toml": NAMED + 'requires-python = ">=3.12.1"'}, date(2023, 11, 1), 12),
        ({"pyproject.toml": '[tool.poetry.dependencies]\npython = "~3.8"'}, date(2025, 1, 1), 8),
        ({"setup.py": 'setup(classifiers=["Programming Language :: Python :: 3.10"])'}, date(2025, 1, 1), 10),
        ({".python-version": "3.9.2\n"}, date(2025, 1, 1), 9),
    ],
)
def test_the_python_that_suits_a_commit(project, files, day, best):
    tree = Files(project.repository, project.commit(files))
    assert suitable_minors(tree, read_project(tree), day)[0] == best


def test_the_cutoff_moves_with_the_month_and_with_the_dependencies(project):
    def cutoff(files, day):
        return str(plan_of(project, project.commit(files, date=f"{day}T12:00:00Z")).cutoff)

    assert cutoff({"requirements.txt": "a"}, "2022-03-10") == "2022-03-11"
    assert cutoff({"a.py": "1"}, "2022-03-25") == "2022-03-11"
    assert cutoff({"a.py": "2"}, "2022-07-25") == "2022-07-01"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("setuptools~=62.6", "setuptools>=64"),
        ("poetry>=0.12", "poetry-core>=1.1"),
        ("flit_core >=2,<3", "flit-core>=3.4"),
        ("setuptools>=40", "setuptools>=40"),
        ("setuptools==70.1", "setuptools==70.1"),
    ],
)
def test_build_tools_too_old_for_editable_installs_are_raised(project, old, new):
    text = f'[build-system]\nrequires = ["{old}"]'
    build = plan_of(project, project.commit({"pyproject.toml": text})).build
    assert tomllib.loads(build.pyproject or text)["build-system"]["requires"] == build.requires == [new]


@pytest.mark.parametrize(
    ("version", "settled"), [("3.13.0", False), ("3.13.0rc2", False), ("3.13.3", True), ("3.13.11", True)]
)
def test_a_versions_first_releases_will_do_until_the_best_is_asked_for(version, settled):
    interpreter = Interpreter(version, Path("python"), Path())
    assert Wanted([13], "").accepts(interpreter)
    assert Wanted([13], "", settled=True).accepts(interpreter) is settled
