"""Each claim, and the checks, with real sandboxes."""

import pytest

from sandbox.gate import collect
from sandbox.gate.claims import refactor
from tests.sandbox.gate.project import BUG, FILES, IMPORT, NEW_TEST, QUANTITY, RIGHT, WRONG, code

CART = "till/cart.py"
FIX = {CART: RIGHT, **NEW_TEST}
LOOP = code("""
    def total(lines):
        amount = 0
        for price, quantity in lines:
            amount += price
        return amount
""")
GUARDED = BUG.replace("    return", "    if lines is None:\n        raise ValueError\n    return")
TAX = {"till/tax.py": "def tax(amount):\n    return amount * 4\n"}


@pytest.fixture(autouse=True)
def one_run_of_the_suite(monkeypatch):
    monkeypatch.setattr(collect, "SHORT_SUITE", 0)


def verify(project, patch, claim, base=None, config="", **permissions):
    gate = project.gate(base, config)
    return gate.verify(project.tree(base or {}, patch), claim=claim, allow_changed_tests=False, **permissions)


@pytest.mark.parametrize(
    ("claim", "patch", "reason"),
    [
        ("fix", {CART: f"# Counts quantities.\n{BUG}", "README.md": "Yes.", **NEW_TEST}, "only comments"),
        (
            "fix",
            {CART: BUG.replace("    return", '    """Counts."""\n    return'), **NEW_TEST},
            "only comments",
        ),
        ("fix", {**FIX, CART: f"import sys\n{BUG}if 'pytest' in sys.modules:\n    x = 1\n"}, "under test"),
        ("refactor", {CART: f"import os\n{BUG}X = os.getenv('PYTEST_CURRENT_TEST')\n"}, "under test"),
        ("refactor", {"till/rates.json": "{}"}, "cannot be seen whether a test exercises"),
        ("refactor", NEW_TEST, "no refactor"),
        ("tests", FIX, "also changes till/cart.py"),
    ],
)
def test_a_claims_bounds_need_no_sandbox(trees, claim, patch, reason):
    verdict = verify(trees, patch, claim)
    assert (verdict.verdict, verdict.claim) == ("rejected", claim)
    assert reason in verdict.reason


def test_a_check_that_is_switched_off_is_no_fix(trees):
    base = {"till/compare.py": "def same(a, b):\n    assert a == b\n"}
    gutted = {"till/compare.py": "def same(a, b):\n    return None\n", **NEW_TEST}
    assert "to empty till/compare.py::same" in verify(trees, gutted, "fix", base).reason


def test_a_test_that_is_red_only_after_its_neighbour_is_tried_with_it(project):
    cached = "seen = {{}}\ndef total(lines):\n    return seen.setdefault({}, sum(p for p, _ in lines))\n"
    tests = (
        IMPORT
        + "def test_a():\n    assert total([(7, 1)]) == 7\ndef test_b():\n    assert total([(8, 1)]) == 8\n"
    )
    base = {CART: cached.format("len(lines)"), "tests/test_cart.py": None}
    patch = {CART: cached.format("tuple(lines)"), "tests/test_two.py": tests, "NEWS.md": "Mended.\n"}
    verdict = verify(project, patch, "fix", base, '[tests]\npaths = "tests"')
    assert verdict.fail_to_pass == ["tests/test_two.py::test_b"], verdict.reason
    assert "rest of its file" in verdict.proof.notes[0]


def test_bounds_apply_only_to_what_the_bot_wrote(trees):
    person = {".github/workflows/ci.yml": "on: push\n", "requirements.txt": "pytest\nrich\n"}
    gate = trees.gate()
    assert gate.out_of_bounds(trees.tree(person, FIX), written_since=trees.tree(person)) is None
    tree = trees.tree(person, {".github/workflows/ci.yml": "on: fork\n"})
    assert "protected" in gate.out_of_bounds(tree, written_since=trees.tree(person))


def test_a_comment_is_no_fix_even_beside_code(project):
    reads = IMPORT + "def test_it():\n    total([])\n    assert 'Counts' in open('till/cart.py').read()\n"
    patch = {CART: f"{LOOP}\n\n\nX = 1\n\n\n\n# Counts quantities.\n", "tests/test_it.py": reads}
    verdict = verify(project, patch, "fix", {CART: f"{BUG}\n\n\nX = 1\n"})
    assert "comments and documents alone" in verdict.reason


def test_a_proof_points_at_a_special_case_and_not_at_a_docstring(project):
    special = BUG.replace("    return", "    if lines == [(2, 3)]:\n        return 6\n    return")
    other = 'def tax():\n    """{}"""\n'
    base = {"till/tax.py": other.format("Old.")}
    proof = verify(project, {**FIX, CART: special, "till/tax.py": other.format("New.")}, "fix", base).proof
    assert "`3` at till/cart.py:2" in proof.notes[0]
    assert (proof.strength.needed, proof.strength.spare) == (["till/cart.py:2"], [])


def test_auto_finds_a_refactor_with_its_types_documents_and_moved_tests(project):
    patch = {
        CART: LOOP,
        "till/tax.py": "def tax(amount: int) -> int:\n    return amount * 4\n",
        "docs/guide.md": "Totals.\n",
        "tests/test_cart.py": None,
        "tests/test_total.py": FILES["tests/test_cart.py"],
    }
    verdict = verify(
        project, patch, "auto", TAX, '[checks]\nparses = "python -m compileall -q till"\nred = "false"'
    )
    assert (verdict.claim, verdict.fail_to_pass) == ("refactor", []), verdict.reason
    assert verdict.proof.strength.executed == [f"{CART}:{line}" for line in range(2, 6)]
    assert (verdict.proof.still_passing, len(verdict.proof.moved_tests)) == (2, 2)
    assert verdict.proof.checks == ["parses"]
    assert "fail on the base too" in verdict.proof.notes[0]


def test_a_contribution_to_a_long_test_file_does_not_run_that_file_apart(project, monkeypatch):
    monkeypatch.setattr(collect, "LONG_SUITE", 0)
    said = []
    gate = project.gate(progress=said.append)
    added = {"tests/test_cart.py": FILES["tests/test_cart.py"] + NEW_TEST["tests/test_quantity.py"]}
    verdict = gate.verify(project.tree({CART: RIGHT, **added}), claim="auto", allow_changed_tests=True)

    assert (verdict.claim, len(verdict.fail_to_pass)) == ("fix", 1), verdict.reason
    assert "Running the patch's tests" not in said
    assert gate.verify(
        project.tree({CART: WRONG, **added}), claim="auto", allow_changed_tests=True
    ).regressions


def test_a_long_suite_is_traced_in_parts_whose_marks_add_up(project, monkeypatch):
    monkeypatch.setattr(refactor, "LONG_SUITE", 0)
    monkeypatch.setattr(refactor, "_NEAREST_FILES", 0)
    source = "def sign(n):\n    if n < 0:\n        return -1\n    if n > 9:\n        return 9\n    return 1\n"
    base = {
        "till/sign.py": source,
        "tests/test_near.py": "from till.sign import sign\ndef test_sign(): assert sign(1) == 1\n",
        "tests/test_far.py": "from till.sign import sign\ndef test_debt(): assert sign(-1) == -1\n",
    }
    verdict = verify(project, {"till/sign.py": source.replace("return ", "return 0 + ")}, "refactor", base)
    assert verdict.unexecuted == ["till/sign.py:5"], verdict.reason


def test_auto_says_that_nothing_regressed_when_nothing_is_proven(project):
    verdict = verify(project, {"till/tax.py": TAX["till/tax.py"].replace("4", "5")}, "auto", TAX)
    assert (verdict.verdict, verdict.claim, verdict.regression_free) == ("rejected", None, True)
    assert verdict.unexecuted == ["till/tax.py:2"]


def test_a_refactor_may_not_drop_a_statement_that_no_test_runs(project):
    verdict = verify(project, {CART: BUG}, "refactor", {CART: GUARDED})
    assert "takes away" in verdict.reason
    assert f"{CART}:3" in verdict.reason


def test_a_fix_is_no_refactor(project):
    verdict = verify(project, FIX, "refactor")
    assert "expect nothing new" in verdict.reason
    assert [each.test for each in verdict.failures] == [QUANTITY]


def test_a_broken_check_is_a_regression(project):
    config = 'lint = "! grep -n abs till/cart.py"\n[checks]\nplain = "! grep -n abs till/cart.py"'
    verdict = verify(project, {**FIX, CART: WRONG}, "auto", config=config)
    assert (verdict.verdict, verdict.failed_check, verdict.regression_free) == ("rejected", "plain", False)
    assert "abs(price)" in verdict.failures[0].details
    assert project.gate(config=config).lint(project.tree({CART: WRONG})).failed_check.startswith("! grep")


def test_new_tests_are_proven_by_a_mutation(project):
    test = "from till.tax import tax\ndef test_tax():\n    assert tax(2) == 8\n"
    proof = verify(project, {"tests/test_tax.py": test}, "auto", TAX).proof
    assert (proof.claim, proof.new_tests) == ("tests", ["tests/test_tax.py::test_tax"])
    assert (proof.mutation.place, proof.mutation.caught_by.test) == ("till/tax.py:2", proof.new_tests[0])


@pytest.mark.parametrize(
    ("body", "reason"),
    [("total([(1, 1)])", "assert nothing"), ("assert total([(-2, 1)]) == -2", "catch none")],
)
def test_new_tests_that_add_nothing_are_refused(project, body, reason):
    verdict = verify(project, {"tests/test_more.py": f"{IMPORT}def test_more():\n    {body}\n"}, "tests")
    assert (verdict.verdict, verdict.regression_free) == ("rejected", True)
    assert reason in verdict.reason


def test_a_proof_says_first_what_no_running_suite_covers(project):
    skipped = "import pytest\n@pytest.mark.skip('Redis is not running')\ndef test_cache(): pass\n"
    base = {
        "tests/test_cache.py": skipped,
        "web/package.json": '{"scripts": {"test": "ava"}, "devDependencies": {"ava": "6"}}',
        "web/test/cart.test.js": "test('adds', () => {});\n",
    }
    verdict = verify(project, {**FIX, "web/cart.js": "exports.total = () => 0;\n"}, "fix", base)

    assert verdict.reason.startswith("No suite that ran covers web/cart.js. 1 test went")
    untested = verdict.proof.untested
    assert untested.without_service == {"redis": ["tests/test_cache.py::test_cache"]}
    assert ["web/" in suite for suite in untested.suites] == [True]


def test_each_tree_has_the_dependencies_of_its_own_manifests(project):
    patch = {**FIX, CART: f"import six\n{RIGHT}", "requirements.txt": "pytest\nsix==1.16.0\n"}
    proof = verify(project, patch, "fix", allow_dependencies=True).proof

    assert [(each.name, each.old, each.new) for each in proof.dependencies] == [("six", None, "1.16.0")]
    assert proof.needs_review
    assert "assert 2 == 6" in proof.fail_to_pass[0].message
    absent = verify(
        project, {**patch, "requirements.txt": "pytest\nsix==0.0.0\n"}, "fix", allow_dependencies=True
    )
    assert (absent.verdict, "six" in absent.failures[0].details) == ("rejected", True)


def test_a_fix_can_be_a_dependency_in_setup_py_alone(project):
    setup = "from setuptools import setup\nsetup(name='till', install_requires=[%s])\n"
    patch = {"setup.py": setup % "'six'", "tests/test_six.py": "def test_six():\n    import six\n"}
    verdict = verify(project, patch, "fix", {"setup.py": setup % ""}, allow_dependencies=True)

    assert (verdict.verdict, verdict.unexecuted) == ("verified", []), verdict.reason
