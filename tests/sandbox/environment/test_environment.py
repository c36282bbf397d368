import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from sandbox.common.errors import SetupError
from sandbox.git.command import git

VERSIONED = """
[build-system]
requires = ["setuptools", "setuptools-scm"]
build-backend = "setuptools.build_meta"
[project]
name = "shapes"
dynamic = ["version"]
optional-dependencies = {test = ["pytest", "six"]}
[tool.setuptools_scm]
write_to = "src/shapes/_version.py"
"""
EXTENSION = """
#include <Python.h>
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "fast", "one", -1};
PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&definition); }
"""


def value(environment, tree, module, attribute):
    """Imported from outside the repository, so that only the installation can supply the module."""
    with environment.open(tree) as sandbox:
        result = sandbox.run(
            f"cd /tmp && python -c 'import {module}; print({module}.{attribute})'", timeout=60
        )
    return result.output.strip().splitlines()[-1]


def test_each_tree_tests_its_own_source(project, backend):
    project.commit({"pyproject.toml": VERSIONED, "src/shapes/__init__.py": "SIDES = 3"})
    git(project.repository.folder, "tag", "v2.5.0", project.repository.commit("HEAD"))
    base = project.commit({"test_a.py": "import shapes, six\ndef test_a(): assert shapes.SIDES == 3"})
    environment = project.prepare(backend, base)
    assert "installed with the `test` extra" in environment.summary
    with environment.open(base) as sandbox:
        assert sandbox.run("pytest", timeout=60).ok
        assert sandbox.run("ls /env/venv/lib/*/site-packages/_pytest/__pycache__/main.*.pyc", timeout=60).ok
    assert value(environment, base, "shapes._version", "version").startswith("2.5.1.dev")

    changed = project.commit(
        {
            "src/shapes/__init__.py": "SIDES = 4",
            "src/added.py": "X = 5",
            "src/shapes/_version.py": "version = 6",
        }
    )
    assert value(environment, changed, "shapes", "SIDES") == "4"
    assert value(environment, changed, "added", "X") == "5"
    assert value(environment, changed, "shapes._version", "version") == "6"


def test_a_snapshot_is_built_once_and_serves_later_commits(project, any_backend):
    steps = []

    def prepare(base, config=""):
        return project.prepare(any_backend, base, config, steps.append)

    first = project.commit({"a.py": "X = 1"}, date="2025-06-03T12:00:00Z")
    later = project.commit({"a.py": "X = 2"}, date="2025-06-20T12:00:00Z")
    with ThreadPoolExecutor() as pool:
        environments = list(pool.map(prepare, [first, first, later]))
    assert len({environment.key for environment in environments}) == len(steps) == 1

    prepared = prepare(later, "before_tests = 'python a.py && echo X = 3 > made.py'\nlimits = 'strict'")
    assert (len(steps), value(prepared, later, "made", "X")) == (1, "3")
    assert prepared.key != environments[0].key
    with (
        pytest.raises(SetupError, match="before_tests") as failure,
        prepared.open(project.commit({"a.py": "1 / 0"})),
    ):
        pass
    assert "ZeroDivisionError" in failure.value.log

    needing = project.commit({"requirements.txt": "attrs"}, date="2025-06-21T12:00:00Z")
    assert value(prepare(needing), needing, "attr", "__version__") == "25.3.0"  # The newest on that day.
    assert len(steps) == 2


def test_an_application_that_cannot_be_built_runs_from_source_with_its_lock(project, any_backend):
    base = project.commit(
        {
            "pyproject.toml": '[project]\nname = "app"\nversion = "1"\ndependencies = ["six"]',
            "uv.lock": '[[package]]\nname = "six"\nversion = "1.15.0"',
            "one.py": "from six import __version__",
            "two.py": "",
            "tox.ini": "[testenv]\ndeps = attrs<22",
            "requirements-test.txt": "attrs>=22",
        }
    )
    environment = project.prepare(any_backend, base)
    assert "leaving out tox's dependencies" in environment.summary
    assert "did not build, locked by uv.lock" in environment.summary
    assert value(environment, base, "one", "__version__") == "1.15.0"


def test_configured_commands_replace_the_installation_and_leave_no_stale_copy(project, any_backend):
    script = "from setuptools import setup\nsetup(name='a', py_modules=['a'])"
    base = project.commit({"requirements.txt": "not valid!", "setup.py": script, "a.py": "X = 1"})
    environment = project.prepare(any_backend, base, "setup = ['pip install .', 'echo Y = 2 > made.py']")
    changed = project.commit({"a.py": "import made, pytest\nX = made.Y"})
    assert value(environment, changed, "a", "X") == "2"


@pytest.mark.skipif(not shutil.which("cc"), reason="Needs a C compiler.")
def test_an_extension_is_compiled_again_when_its_source_changes(project, any_backend):
    script = "from setuptools import *\nsetup(name='fast', ext_modules=[Extension('fast', ['fast.c'])])"
    base = project.commit({"setup.py": script, "fast.c": EXTENSION})
    try:
        environment = project.prepare(any_backend, base)
    except SetupError as error:
        if "Python.h" in error.log:
            pytest.skip("Needs Python's headers.")
        raise
    assert value(environment, base, "fast", "__doc__") == "one"
    assert (
        value(environment, project.commit({"fast.c": EXTENSION.replace("one", "two")}), "fast", "__doc__")
        == "two"
    )
    assert "ModuleNotFoundError" in value(
        environment, project.commit({"fast.c": "broken"}), "fast", "__doc__"
    )


def test_a_failed_installation_says_what_would_help(project, any_backend):
    base = project.commit({"a.py": "", "requirements.txt": "six==1.15.0\nsix==1.16.0"})
    with pytest.raises(SetupError, match=r"(?s)agent-fix\.toml.*\[environment\].*setup = ") as failure:
        project.prepare(any_backend, base)
    assert "six==1.16.0" in failure.value.log


def test_a_python_that_is_not_there(project, backend):
    base = project.commit({"a.py": "", "pyproject.toml": '[project]\nrequires-python = "==3.11.29"'})
    with pytest.raises(SetupError, match=r"no (working )?Python ==3\.11\.29"):
        project.prepare(backend, base)


def test_a_repository_in_another_language(project, any_backend):
    with pytest.raises(SetupError, match="No Python, JavaScript, Go or Rust project"):
        project.prepare(any_backend, project.commit({"main.go": "package main"}))


def test_a_pytest_too_old_for_the_gate_is_replaced(project, any_backend):
    ancient = {
        "requirements.txt": "./old\n",
        "old/setup.py": "import setuptools as s\ns.setup(name='pytest', version='2', py_modules=['pytest'])",
        "old/pytest.py": "import UserDict",
    }
    base = project.commit(ancient, date="2016-06-01T00:00:00Z")
    version = value(project.prepare(any_backend, base), base, "pytest", "__version__")
    assert int(version.partition(".")[0]) >= 4
