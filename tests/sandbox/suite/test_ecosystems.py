"""Each runner besides pytest, against the real tool."""

import re
from contextlib import ExitStack

import pytest

from agents.loop.permissions import Permissions
from agents.loop.tools import ToolError
from agents.loop.workspace import Workspace
from agents.roles.roles import CODER, TESTER
from sandbox.config import parse_config
from sandbox.gate import collect
from sandbox.suite import watch
from sandbox.suite.run import Suites
from sandbox.suite.runner import Request, Selection
from sandbox.suite.targets import Targets
from tests.conftest import need
from tests.sandbox.gate.project import open_project
from tests.sandbox.suite.samples import RUST, RUST_NEW, SAMPLES, fixed


def only(*names):
    return pytest.mark.parametrize("name", [pytest.param(n, marks=pytest.mark.xdist_group(n)) for n in names])


@pytest.fixture(scope="module")
def projects():
    with ExitStack() as stack:
        yield stack, {}


@pytest.fixture
def sample(name):
    need(SAMPLES[name].tool)
    return SAMPLES[name]


@pytest.fixture
def project(name, sample, projects, any_backend, tmp_path_factory, monkeypatch):
    monkeypatch.setattr(collect, "SHORT_SUITE", 0)
    stack, opened = projects
    if name not in opened:
        opened[name] = stack.enter_context(
            open_project(tmp_path_factory.mktemp(name), any_backend, sample.files)
        )
    return opened[name]


@only(*SAMPLES)
def test_a_fix_is_proven_and_its_untested_part_is_named(name, sample, project):
    config = f"[tests]\n{sample.config}"
    verdict = project.verify(sample.fix, config=config)

    assert project.gate(config=config).runners == {"": name}
    assert (verdict.verdict, verdict.fail_to_pass) == ("verified", [sample.new_test]), verdict.reason
    proof, lines = verdict.proof, sample.fix[sample.source].split("\n")
    assert sample.symptom in proof.fail_to_pass[0].message
    assert (proof.still_passing, proof.notes) == (2 if name == "cargo" else 1, [])
    needed, spare = (
        [f"{sample.source}:{n}" for n, line in enumerate(lines, 1) if text in line]
        for text in ("* quantity", "200")
    )
    assert (proof.strength.executed, proof.strength.unexecuted) == (needed, spare)
    assert (proof.strength.needed, proof.strength.spare) == (needed, spare)
    for patch, passes in (({**sample.fix, sample.source: None}, False), (sample.fix, True)):
        with project.environment.open(project.tree(patch)) as sandbox:
            assert sandbox.run(proof.command, timeout=120).ok is passes


def run(project, files, request, config=""):
    settings = parse_config(f"[tests]\n{config}".encode())
    targets = Targets.of(project.repository, project.base, settings)
    return Suites(project.repository, project.environment, targets).run(project.tree(files), request)


@only(*SAMPLES)
def test_no_failure_crash_or_hang_hides_another_test(name, sample, project):
    report = run(project, sample.troubles, Request(), f"test_timeout = 4\n{sample.config}")

    troubled = (case for case in report.cases if "troubles" in case.file)
    last_words = {re.findall("[A-Z]?[a-z]+", case.id)[-1].lower(): case.status for case in troubled}
    assert last_words == sample.outcomes
    assert {case.status for case in report.cases if "troubles" not in case.file} == {"passed"}
    assert [entry.path for entry in report.broken] == [sample.unloadable]
    assert {case.status for case in report.planted} == {"failed"}
    assert report.unfinished is None


@only("vitest")
def test_tests_of_types_do_not_make_the_planted_test_pass(project):
    options = '{"target": "esnext", "module": "preserve", "skipLibCheck": true, "types": []}'
    files = {
        "tsconfig.json": f'{{"compilerOptions": {options}, "include": ["test/*-d.ts"]}}',
        "test/cart.test-d.ts": 'import { test } from "vitest";\ntest("types", () => {});\n',
    }
    report = run(project, files, Request(), 'command = "vitest --typecheck"')

    assert [case.status for case in report.cases if case.file == "test/cart.test-d.ts"] == ["passed"]
    assert {case.status for case in report.planted} == {"failed"}


LEAKS = {
    "node": {"cart.js": "export const total = (price) => price;\nprocess.exitCode = 3;\n"},
    "go": {
        "main_test.go": 'package till\nimport ("os"; "testing")\n'
        "func TestMain(m *testing.M) { m.Run(); os.Exit(3) }"
    },
}


@only(*LEAKS)
def test_a_planted_failure_does_not_mask_the_exit_status(name, project):
    report = run(project, LEAKS[name], Request())

    assert [case.id.rpartition("::")[2] for case in report.cases if case.status == "failed"] == [
        "(between tests)"
    ]
    assert {case.status for case in report.planted} == {"failed"}


@only("jest", "mocha", "node")
def test_a_runner_that_never_exits_is_reported(sample, project, monkeypatch):
    monkeypatch.setattr(watch, "GRACE", 1)
    timer = {"cart.js": sample.files["cart.js"] + "setInterval(() => {}, 1000);"}
    if "jest" in sample.files["package.json"]:
        # Jest clears a test's own timers.
        timer = {"cart.js": sample.files["cart.js"] + 'require("net").createServer().listen(0);'}
    report = run(project, timer, Request(await_exit=True), "test_timeout = 4")

    assert (report.lingered, [case.status for case in report.cases]) == (True, ["passed"])


@only("mocha", "bun")
def test_a_single_test_can_be_chosen(sample, project):
    (wanted,) = [case for case in run(project, sample.fix, Request()).cases if case.id == sample.new_test]
    path = wanted.file
    crashing = {**sample.fix, path: sample.fix[path] + 'test("crashes", () => { process.exit(1); });'}
    report = run(project, crashing, Request(Selection.of([wanted]), ids=frozenset([wanted.id])))

    assert (report.cases, report.interruptions) == ([wanted], 0)


@only("cargo")
def test_a_test_weakened_inside_the_source_file_hides_no_regression(project, monkeypatch):
    weakened = fixed(RUST).replace("price * ", "price.abs() * ").replace("(-2, 1), -2", "(2, 1), 2")
    verdict = project.verify(
        {"src/lib.rs": weakened.removesuffix("}\n") + RUST_NEW}, allow_changed_tests=True
    )

    assert (verdict.verdict, verdict.regressions) == ("rejected", ["src/lib.rs::tests::one"])
    assert "the base's own test" in verdict.reason


@only("go")
def test_a_test_of_a_new_function_counts_and_its_neighbours_do_not(sample, project):
    test = "func TestTax(t *testing.T) { if Tax(8) != 2 { t.Fail() } }\n"
    tax = "package till\n\nfunc Tax(amount int) int { return amount / 4 }\n"
    verdict = project.verify({"tax.go": tax, "cart_test.go": sample.files["cart_test.go"] + test})

    assert (verdict.verdict, verdict.fail_to_pass) == ("verified", ["cart_test.go::TestTax"])
    assert "undefined: Tax" in verdict.proof.fail_to_pass[0].message
    assert "do not compile" in verdict.proof.notes[0]


@only("go")
def test_code_that_has_no_tests_must_still_compile(sample, project):
    base = {"cmd/main.go": 'package main\n\nimport "example.com/till"\n\nfunc main() { till.Spare() }\n'}
    verdict = project.verify({**sample.fix, "cart.go": sample.fix["cart.go"].replace("Spare", "Other")}, base)

    assert (verdict.verdict, verdict.regressions) == ("rejected", ["(build)"])
    assert "undefined: till.Spare" in verdict.reason


@only("unittest")
def test_discovery_takes_no_names(sample, project):
    verdict = project.verify(
        sample.fix, config='[tests]\ncommand = "python -m unittest discover -s till -t ."'
    )
    assert (verdict.verdict, verdict.fail_to_pass) == ("verified", [sample.new_test])


@only("node")
def test_source_that_disarms_assertions_is_caught_by_a_planted_test(sample, project):
    disarm = 'import assert from "node:assert";\nassert.strictEqual = () => {};\n'
    verdict = project.verify({**sample.fix, "cart.js": disarm + sample.files["cart.js"]})

    assert (verdict.verdict, "no longer reports failures" in verdict.reason) == ("rejected", True)


@only("cargo")
def test_roles_keep_to_their_sides_of_one_file(project):
    gate, tested = project.gate(), RUST.removesuffix("}\n") + RUST_NEW
    handed_over = project.repository.diff(project.base, project.tree({"src/lib.rs": tested}))

    def submit(role, patch, source):
        with Workspace(project.environment, project.repository, project.base, patch) as workspace:
            workspace.sandbox.write("src/lib.rs", source.encode())
            workspace.sandbox.run("cargo test --lib", timeout=120)
            workspace.refresh()
            Permissions(role, gate, project.repository).check(workspace, ["src/lib.rs"])
            return gate.reproduce(workspace.tree, allow_changed_tests=False)

    assert [each.test for each in submit(TESTER, b"", tested).failures] == ["src/lib.rs::tests::many"]
    assert submit(CODER, handed_over, fixed(tested)).problem is None
    with pytest.raises(ToolError, match="may not change the code under test"):
        submit(TESTER, b"", fixed(tested))
    with pytest.raises(ToolError, match="may not change tests"):
        submit(CODER, handed_over, tested.replace("3), 6", "3), 2"))
