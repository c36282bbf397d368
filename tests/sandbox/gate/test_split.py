import pytest

from tests.sandbox.gate.project import IMPORT, NEW_TEST, RIGHT

TEST = IMPORT + "def test_it(): pass\n"
CASE = "import unittest\nclass Cart(unittest.TestCase):\n    def test_it(self): pass\n"
LIBRARY = {"till/test/__init__.py": "", "till/test/client.py": "", "till/test_tools.py": "def tool(): pass\n"}
NUMPY = {"till/testing/asserts.py": "", "till/testing/tests/test_asserts.py": TEST}
BESIDE = {"app/models.py": "", "app/test_models.py": TEST}


@pytest.mark.parametrize(
    ("base", "tests", "fix"),
    [
        ({}, "tests/new/helper.py tests/data/a.json conftest.py till/conftest.py", "till/new.py README.md"),
        ({}, "pytest.ini tox.ini pytest.py till/test_new.py testutils.py", "pyproject.toml setup.cfg"),
        ({}, "test/helper.py testing/helper.py till/tests/helper.py", "till/testing/new.py till/contest.py"),
        (LIBRARY, "till/test/test_client.py", "till/test/client.py till/test/new.py till/test_tools.py"),
        (NUMPY, "till/testing/tests/util.py", "till/testing/asserts.py"),
        ({"till/test/test_a.py": TEST}, "till/test/util.py", "till/cart.py"),
        ({"testing/__init__.py": "", "testing/test_a.py": TEST}, "testing/util.py", "till/cart.py"),
        ({"checks/test_a.py": TEST}, "checks/util.py", "scripts/util.py"),
        (BESIDE, "app/test_models.py app/test_models/expected.txt", "app/models.py"),
        (
            {"till/test_a.py": TEST, "pytest.ini": "[pytest]\ntestpaths = till"},
            "till/test_a.py",
            "till/cart.py",
        ),
        ({"setup.cfg": "[tool:pytest]\npython_files = check_*.py"}, "till/check_a.py", "till/a_test.py"),
        ({"tests.py": TEST}, "tests.py", "till/cart.py"),
        ({"app/tests.py": CASE, "till/tests.py": TEST}, "app/tests.py", "till/tests.py"),
        ({"till/cart_tests.py": CASE, "till/tests.py": TEST}, "till/cart_tests.py", "till/tests.py"),
        ({"till/tests.py": CASE, "pytest.ini": "[pytest]\naddopts = -q"}, "pytest.ini", "till/tests.py"),
        ({"till/tests.py": TEST, "pytest.ini": "[pytest]\ntestpaths = till/tests.py"}, "till/tests.py", ""),
    ],
)
def test_sides(trees, base, tests, fix):
    gate = trees.gate(base)
    expected = dict.fromkeys(tests.split(), "tests") | dict.fromkeys(fix.split(), "fix")
    assert {path: gate.side(path) for path in expected} == expected


@pytest.mark.parametrize("path", [".github/x", "tests/../.github/x", "../x", "/etc/x", ".git/config"])
def test_protected_side(trees, path):
    assert trees.gate().side(path) == "protected"


def test_split_gives_both_trees(trees):
    tests, fix = {**NEW_TEST, "tests/test_cart.py": None}, {"till/cart.py": RIGHT, "NEWS": "x"}
    split = trees.gate().split(trees.tree(tests, fix))
    assert (split.tests, split.fix) == (trees.tree(tests), trees.tree(fix))


@pytest.mark.parametrize(
    ("path", "content", "is_test_side"),
    [
        ("pyproject.toml", '[tool.pytest.ini_options]\naddopts = "-k empty"', True),
        ("pyproject.toml", '[tool]\npytest.addopts = ["-k", "empty"]', True),
        ("tests2/pyproject.toml", "[tool.pytest.ini_options]", True),
        ("setup.cfg", "[tool:pytest]\naddopts = -k empty", True),
        ("pyproject.toml", "[tool.ruff]\nline-length = 80", False),
        ("pyproject.toml", "tool = 3", False),
        ("setup.cfg", "[flake8]\nignore = E1", False),
    ],
)
def test_runner_settings_in_a_shared_file_are_test_side(trees, path, content, is_test_side):
    tree = trees.tree({path: content})
    assert (trees.gate().split(tree).tests == tree) is is_test_side


def test_instructions_name_a_real_file(trees):
    assert "python -m pytest tests/test_cart.py::" in trees.gate().instructions()
    assert "no tests yet" in trees.gate({"tests/test_cart.py": None}).instructions()
