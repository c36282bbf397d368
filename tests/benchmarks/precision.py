"""How often a fix that the gate proves is right, when both the fix and its tests were written by models.

    python -m tests.benchmarks.precision --dataset FILE --candidates FILE --repos FOLDER --results FILE
                                         [--pairs N] TESTS...

Each TESTS file holds generated tests in SWE-bench's format for predictions. A candidate patch is paired with
the tests of the first file that has any for its issue, and those of the next are its second suite. A patch is
right if SWE-bench's hidden tests resolved it. Results are appended to a file, and a later call goes on where
that ends.
"""

import argparse
import json
import math
import random
from pathlib import Path

from app.bench.dataset import clone
from sandbox.common.errors import PatchError
from sandbox.config import parse_config
from tests.benchmarks.upstream import open_judge, rows

SEED = 0
CONFIG = b'[tests]\nscope = "affected"\nmax_affected = 100'
COMPILED = ("astropy", "matplotlib", "scikit-learn")
"""Each commit of these takes many minutes to build."""
SLOW = "sympy"
"""Under pytest its older commits run their slowest tests too, for up to half an hour an issue."""
SMALL = 5
"""Changed lines."""
SIGNALS = {
    "The gate alone": lambda row: True,
    "Every changed line is executed": lambda row: not row["unexecuted"],
    "No hunk is spare": lambda row: not row["spare"],
    f"At most {SMALL} lines change": lambda row: row["lines"] <= SMALL,
    "A second suite proves it too": lambda row: row["second"] == "verified",
    "Another agent made the same edit": lambda row: row["agrees"],
}


def generated_tests(paths):
    """The patches of tests for each issue, in the order of the files."""
    found = {}
    for path in paths:
        for row in json.loads(path.read_text()) if path.suffix == ".json" else rows(path):
            if row["model_patch"]:
                found.setdefault(row["instance_id"], []).append(row["model_patch"])
    return found


def sample(candidates, tests, pairs):
    """Whole issues with their patches, in a seeded order, until there are enough pairs."""
    by_issue = {}
    for patch in candidates:
        if patch["instance_id"] in tests and not patch["instance_id"].startswith(COMPILED):
            by_issue.setdefault(patch["instance_id"], []).append(patch)
    for name in random.Random(SEED).sample(sorted(by_issue), len(by_issue)):
        if pairs > 0 and not name.startswith(SLOW):
            yield name, by_issue[name]
            pairs -= len(by_issue[name])


def edit_of(patch):
    """The lines that a patch adds and removes, apart from blank lines and comments."""
    lines = (line for line in patch["model_patch"].splitlines() if not line.startswith(("+++", "---")))
    changed = ((line[0], line[1:].strip()) for line in lines if line.startswith(("+", "-")))
    return [(sign, text) for sign, text in changed if text and not text.startswith("#")]


def verdicts(judge, patch, suites):
    """One for each suite that applies."""
    for tests in suites:
        try:
            yield judge(patch["model_patch"], tests)
        except PatchError:
            continue


def try_patch(judge, patch, others, suites):
    row = {"instance": patch["instance_id"], "source": patch["source"], "resolved": patch["resolved"]}
    each = verdicts(judge, patch, suites)
    if (verdict := next(each, None)) is None:
        return row | {"verdict": "does not apply"}
    row |= {"verdict": verdict.verdict, "reason": verdict.reason}
    if verdict.proof:
        second = next(each, None)
        row |= {
            "unexecuted": len(verdict.proof.strength.unexecuted),
            "spare": len(verdict.proof.strength.spare),
            "lines": len(edit_of(patch)),
            "second": second and second.verdict,
            "agrees": any(other is not patch and edit_of(other) == edit_of(patch) for other in others),
        }
    return row


def share(part, whole):
    """With Wilson's 95% interval."""
    if not whole:
        return "none"
    z = 1.96
    middle = (part + z * z / 2) / (whole + z * z)
    reach = z * math.sqrt(part * (whole - part) / whole + z * z / 4) / (whole + z * z)
    return f"{part} of {whole}, {part / whole:.0%} ({abs(middle - reach):.0%} to {middle + reach:.0%})"


def summarise(title, results):
    right = sum(row["resolved"] for row in results)
    errors = sum(row["verdict"] == "error" for row in results)
    issues = len({row["instance"] for row in results})
    print(f"\n{title}: {len(results)} pairs of {issues} issues, {right} right, {errors} without a verdict")
    print("| Proven, and | Precision | Recall | Precision of the other proven patches |")
    proven = [row for row in results if row["verdict"] == "verified"]
    for name, holds in SIGNALS.items():
        chosen, rest = ([row["resolved"] for row in proven if holds(row) == side] for side in (True, False))
        cells = [share(sum(chosen), len(chosen)), share(sum(chosen), right), share(sum(rest), len(rest))]
        print(f"| {name} | {' | '.join(cells)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("dataset", "candidates", "repos", "results"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    parser.add_argument("--pairs", type=int, default=300)
    parser.add_argument("tests", type=Path, nargs="+")
    args = parser.parse_args()
    known = {row["instance_id"]: row for row in rows(args.dataset)}
    tests = generated_tests(args.tests)
    chosen = dict(sample(rows(args.candidates), tests, args.pairs))
    for name, patches in chosen.items():
        done = {row["source"] for row in rows(args.results) if row["instance"] == name}
        if not (pending := [patch for patch in patches if patch["source"] not in done]):
            continue
        with open_judge(known[name], clone(args.repos, known[name]["repo"]), parse_config(CONFIG)) as judge:
            for patch in pending:
                row = try_patch(judge, patch, patches, tests[name])
                with args.results.open("a") as results:
                    print(json.dumps(row), file=results)
    names = list(chosen)
    for title, part in {"To choose on": names[::2], "To report on": names[1::2], "All": names}.items():
        summarise(title, [row for row in rows(args.results) if row["instance"] in part])


if __name__ == "__main__":
    main()
