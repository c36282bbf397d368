"""What is particular to each workflow."""

import re
from pathlib import Path

import pytest

from agents.ablation import ROLE_NAMES
from agents.loop.definitions import tool_definitions
from agents.roles import follow_up
from agents.roles.environment import ENVIRONMENT
from agents.roles.roles import Role
from agents.workflows.fix import WORKFLOWS
from app.demo.fake_model.script import answer, call
from tests.agents import tiny
from tests.agents.tiny import ALSO_RIGHT, NARROW, OTHER, RIGHT, SOURCE, TESTS, WRONG, codes, says
from tests.scripts import said_to, speakers

NO_COMMENT = says("submit_comments", comments=[])
APPROVE = says("submit_ruling", decision="approve", reason="Good.")
UNCHANGED = says("submit_change", summary="Nothing to change.", files=[])
SOLUTION = call("submit_solution", title="Mine", cause="A slip.", fix="Doubled.", files=[SOURCE, TESTS])


def send_back(reason):
    return says("submit_ruling", decision="send_back", reason=reason)


def test_each_workflow_has_a_row_in_the_docs_and_each_role_can_be_given_a_model():
    page = (Path(__file__).parents[2] / "docs/workflows.md").read_text().split("\n## ")[0]
    assert re.findall(r"^\| `([a-z-]+)` \|", page, re.MULTILINE) == list(WORKFLOWS)
    cast = [role for workflow in WORKFLOWS.values() for role in workflow.roles]
    cast += [role for role in vars(follow_up).values() if isinstance(role, Role)]
    cast.append(ENVIRONMENT)
    assert {role.name.lower() for role in cast} == set(ROLE_NAMES)
    assert "$ref" not in str(tool_definitions(cast, {}))


def test_pipeline_writes_the_fix_before_its_tests(rig):
    outcome = rig.run("pipeline")
    assert speakers(rig.model) == ["Planner", "Coder", "Tester", "Critic", "Explainer"]
    assert f"+    return {RIGHT}" in said_to(rig.model, "Tester")
    assert [failure.test for failure in outcome.fix.proof.fail_to_pass] == [tiny.THREE]


@pytest.mark.parametrize(("optimised", "kept"), [(RIGHT, RIGHT), (WRONG, ALSO_RIGHT)])
def test_reviewed_reads_before_it_runs_and_keeps_an_optimisation_only_if_proven(rig, optimised, kept):
    lines = {
        "Coder": codes(WRONG),
        "Reviewer": [answer(call("shell", command="ls")), *says("submit_comments", comments=["It triples."])],
        "Coder (round 2)": codes(ALSO_RIGHT),
        "Optimizer": codes(optimised),
    }
    outcome = rig.run("reviewed", lines)
    assert "shell is not yours to use" in said_to(rig.model, "Reviewer")
    assert "It triples." in said_to(rig.model, "Coder (round 2)")
    assert [rig.file(patch, SOURCE).split("return ")[1].strip() for patch in outcome.rounds] == [
        ALSO_RIGHT,
        optimised,
    ]
    assert kept in rig.file(outcome.fix.patch, SOURCE)
    assert rig.project.repository.apply(rig.project.base, outcome.fix.patch) == outcome.fix.proof.tree
    assert outcome.fix.criteria[0].state == "met"


def test_blueprint_debugs_the_best_design_five_times_and_then_starts_afresh_on_the_next(rig):
    factors = iter(range(4, 9))
    designs = [{"steps": "Multiply.", "score": 40}, {"steps": "Triple it.", "score": 90}]
    lines = {
        "Previewer": says("submit_preview", problems=["Halving."], techniques=["Shifts."]),
        "Architect": says("submit_blueprints", blueprints=designs),
        "Coder": codes(WRONG),
        "Debugger": [lambda _: codes(f"{next(factors)} * n")[0]],
        "Coder (round 2)": codes(RIGHT),
    }
    outcome = rig.run("blueprint", lines)
    assert (outcome.state, len(rig.requests("Debugger")), len(outcome.rounds)) == ("fixed", 5, 7)
    assert "Shifts." in rig.seen_by("Planner") and "Halving." in rig.seen_by("Architect")
    assert "Approach: Triple it." in said_to(rig.model, "Coder")
    second = said_to(rig.model, "Coder (round 2)")
    assert "Approach: Multiply." in second and "test_three" in second and WRONG not in second
    assert WRONG not in rig.seen_by("Explainer")


def test_solo_is_one_agent_who_hears_the_gate(rig):
    lines = {
        "Author": [answer(tiny.EDIT_TESTS, tiny.fix(WRONG), SOLUTION)],
        "Author (round 2)": [answer(tiny.fix(RIGHT), SOLUTION)],
    }
    outcome = rig.run("solo", lines)
    assert (outcome.fix.explanation.title, speakers(rig.model)) == ("Mine", ["Author", "Author (round 2)"])
    assert "9 != 6" in said_to(rig.model, "Author (round 2)")
    assert "<recent_commits>" in said_to(rig.model, "Author")


def test_one_shot_has_no_shell_and_no_second_try(rig):
    wrong = call("edit", path=SOURCE, old="return n", new=f"return {WRONG}")
    outcome = rig.run("one-shot", {"Author": [answer(tiny.EDIT_TESTS, wrong, SOLUTION)]})
    assert (outcome.state, len(rig.model.exchanges), len(outcome.rounds)) == ("not_fixed", 1, 1)
    tools = [tool["name"] for tool in rig.requests("Author")[0]["tools"]]
    assert tools == ["view", "edit", "search", "submit_solution"]


def test_an_author_may_not_amend_an_old_test(rig):
    amend = call("edit", path=TESTS, old="(0), 0)", new="(0), 1)")
    bend = call("edit", path=SOURCE, old="return n", new="return n + 1")
    outcome = rig.run("one-shot", {"Author": [answer(amend, bend, SOLUTION)]})
    assert "changed tests are not allowed" in outcome.reason


def test_in_a_swarm_the_gate_filters_and_the_critic_picks(rig):
    lines = {
        "Tester": tiny.holds_back(),
        "Coder (1 of 3)": codes(NARROW),
        "Coder (2 of 3)": codes(RIGHT),
        "Coder (3 of 3)": codes(ALSO_RIGHT),
        "Critic (choosing)": [
            *says("submit_choice", candidate=3, reason="None such."),
            *says("submit_choice", candidate=2, reason="Plainer."),
        ],
    }
    outcome = rig.run("swarm", lines)
    assert ALSO_RIGHT in rig.file(outcome.fix.patch, SOURCE)
    choosing = said_to(rig.model, "Critic (choosing)")
    assert RIGHT in choosing and ALSO_RIGHT in choosing and NARROW not in choosing
    assert RIGHT not in rig.seen_by("Coder (3 of 3)")
    assert RIGHT not in rig.seen_by("Explainer")
    assert outcome.fix.agreement is None


def test_a_swarm_records_that_its_coders_made_the_same_edit(rig):
    edits = {f"Coder ({n} of 3)": codes(edit) for n, edit in enumerate([RIGHT, WRONG, RIGHT], 1)}
    assert rig.run("swarm", edits).fix.agreement.result == "same edit"


def test_a_squad_divides_files_stays_in_its_parts_and_is_proven_as_a_whole(rig):
    def divide(*owned):
        return says("submit_division", parts=[{"files": files, "task": f"Do {files[0]}."} for files in owned])

    factor = tiny.write(OTHER, "FACTOR = 2\n")
    submit = call("submit_change", summary="Added the factor.", files=[OTHER, SOURCE])
    lines = {
        "Architect": [*divide([SOURCE], [f"./{SOURCE}"]), *divide([TESTS]), *divide([SOURCE], [OTHER])],
        "Coder (1 of 2)": codes("__import__('words').FACTOR * n"),
        "Coder (2 of 2)": [
            answer(tiny.EDIT_SOURCE, tiny.fix(WRONG), factor, submit),
            answer(call("shell", command=f"git checkout HEAD -- {SOURCE}"), submit),
        ],
    }
    outcome = rig.run("squad", lines)
    assert (outcome.state, len(outcome.rounds)) == ("fixed", 1)
    assert "is in two parts" in rig.seen_by("Architect") and "cannot be given" in rig.seen_by("Architect")
    second = said_to(rig.model, "Coder (2 of 2)")
    assert f"YOURS, in {OTHER}" in second
    assert f"{SOURCE} is not in your part" in second and f"Not in your part: {SOURCE}" in second


def test_rotation_passes_a_note_to_the_next_model(rig):
    lines = {
        "Coder": codes(WRONG, tool="submit_handover", note="First note."),
        "Coder (round 2)": codes("4 * n", tool="submit_handover", note="Second note."),
        "Coder (round 3)": codes(RIGHT, tool="submit_handover", note="Done."),
    }
    roles = '{"Coder": {"model": ["claude-opus-5-6", "claude-opus-5-5"], "effort": "high"}}'
    assert rig.run("rotation", lines, ROLES=roles, EFFORT="low").state == "fixed"
    used = [(r["model"][7:], r["output_config"]["effort"]) for r in rig.requests("")]
    rest = [("sonnet-5-6", "low")] * 2
    assert used == [*rest, ("opus-5-6", "high"), ("opus-5-5", "high"), ("opus-5-6", "high"), *rest]
    third = said_to(rig.model, "Coder (round 3)")
    assert "Second note." in third and "12 != 6" in third
    assert "First note." not in third and WRONG not in third


def test_a_manager_sees_every_hand_off_and_can_send_each_back(rig):
    lines = {
        "Manager": APPROVE,
        "Manager (round 2)": send_back("Name the test better."),
        "Tester (round 2)": [answer(tiny.submit_tests())],
        "Coder": codes(WRONG),
        "Debugger": codes(ALSO_RIGHT),
        "Manager (round 5)": send_back("Simplify."),
        "Debugger (round 2)": codes(RIGHT),
    }
    outcome = rig.run("managed", lines)
    workers = ["Planner", "Tester", "Tester", "Coder", "Debugger", "Debugger"]
    order = [who.split()[0] for who in speakers(rig.model)]
    assert order == [*(who for worker in workers for who in (worker, "Manager")), "Critic", "Explainer"]
    assert "Name the test better." in said_to(rig.model, "Tester (round 2)")
    assert "Simplify." in said_to(rig.model, "Debugger (round 2)")
    assert (outcome.state, len(outcome.rounds)) == ("fixed", 2)


def test_a_manager_who_is_never_content_ends_the_run(rig):
    outcome = rig.run("managed", {"Manager": send_back("Too vague.")})
    assert outcome.reason == "The Manager turned down the Planner's work 3 times. Too vague."
    assert "Too vague." in said_to(rig.model, "Planner (round 3)")


def test_open_reviewers_are_independent_and_the_author_hears_them_all(rig):
    lines = {
        "Coder": codes(WRONG),
        "Reviewer (1 of 3)": says("submit_comments", comments=["It triples."]),
        "Reviewer (2 of 3)": NO_COMMENT,
        "Reviewer (3 of 3)": says("submit_comments", comments=["Odd factor."]),
        "Coder (round 2)": codes(RIGHT),
    }
    outcome = rig.run("open-review", lines, MAX_PARALLEL_AGENTS="1")
    assert (outcome.state, len(outcome.rounds)) == ("fixed", 1)
    assert "It triples." not in rig.seen_by("Reviewer (3 of 3)")
    assert "Reviewer 1: It triples.\nReviewer 3: Odd factor." in said_to(rig.model, "Coder (round 2)")


def test_without_its_other_roles_the_coder_does_it_all_and_the_gate_still_judges(rig):
    both = codes(RIGHT, tiny.EDIT_TESTS, files=[SOURCE, TESTS])
    without = "planner, tester, previewer, architect, explainer, index"
    outcome = rig.run("blueprint", {"Coder": both}, WITHOUT=without)
    assert (speakers(rig.model), outcome.fix.explanation.title) == (["Coder"], "Fix: The title")
    assert [failure.test for failure in outcome.fix.proof.fail_to_pass] == [tiny.THREE]
    assert "search" not in [tool["name"] for tool in rig.requests("Coder")[0]["tools"]]


@pytest.mark.parametrize("switch", ["debugger", "execution"])
def test_without_a_debugger_or_execution_a_rejection_is_final(rig, switch):
    wrong = call("edit", path=SOURCE, old="return n", new=f"return {WRONG}")
    coder = [answer(wrong, call("submit_change", summary="Tripled.", files=[SOURCE]))]
    outcome = rig.run("qa-first", {"Coder": coder}, WITHOUT=switch)
    assert (outcome.state, speakers(rig.model)) == ("not_fixed", ["Planner", "Tester", "Coder"])
    ran = switch != "execution"
    assert ("3 != 6" in rig.seen_by("Coder"), "'shell'" in str(rig.requests("Coder")[0]["tools"])) == (
        ran,
        ran,
    )


def other_team(test, expected_failure, expression):
    submit = tiny.submit_tests(expected_failure=expected_failure, checks=[])
    return {"Tester (round 2)": [answer(tiny.add_tests(test), submit)], "Coder (round 2)": codes(expression)}


@pytest.mark.parametrize(
    ("first", "second", "result", "kept"),
    [
        (RIGHT, RIGHT, "same edit", RIGHT),
        (ALSO_RIGHT, RIGHT, "agreed", RIGHT),
        (NARROW, ALSO_RIGHT, "settled", ALSO_RIGHT),
        (NARROW, "n and 8642", "disputed", "n and 8642"),
    ],
)
def test_competing_fixes_face_each_others_tests(rig, first, second, result, kept):
    choice = says("submit_choice", candidate=2, reason="The issue says so.")
    lines = {"Coder": codes(first), **other_team(tiny.SECRET, "!= 8642", second), "Critic (choosing)": choice}
    fix = rig.run("competing", lines).fix
    assert (fix.agreement.result, rig.file(fix.patch, SOURCE).split("return ")[1].strip()) == (result, kept)
    failed = {"same edit": [], "agreed": [], "settled": [tiny.ZEBRA], "disputed": [tiny.THREE]}[result]
    assert [failure.test for failure in fix.agreement.failures] == failed
    for role in ("Tester (round 2)", "Coder (round 2)"):
        assert "test_three" not in rig.seen_by(role) and first not in rig.seen_by(role)


def test_each_layers_owner_builds_on_the_one_below(rig):
    parts = [{"files": [OTHER], "task": "Add a factor."}, {"files": [SOURCE], "task": "Use it."}]
    submit = call("submit_change", summary="Added the factor.", files=[OTHER])
    lines = {
        "Architect": says("submit_division", parts=parts),
        "Coder": [answer(tiny.EDIT_SOURCE, tiny.write(OTHER, "FACTOR = 2\n")), answer(submit)],
        "Coder (round 2)": codes("__import__('words').FACTOR * n"),
    }
    outcome = rig.run("layers", lines)
    assert (outcome.state, len(outcome.rounds)) == ("fixed", 1)
    assert f"{SOURCE} is not in your part" in said_to(rig.model, "Coder")
    assert "+FACTOR = 2" in said_to(rig.model, "Coder (round 2)")
