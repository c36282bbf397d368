"""Put real patches through the gate: SWE-bench's upstream fixes, and models' attempts at the same issues.

    python -m tests.benchmarks.upstream --dataset FILE --repos FOLDER --results FILE
                                        [--candidates FILE] [--config TOML] INSTANCE...

Each patch is verified together with the upstream tests, which may change and remove tests. Results are
appended to a file, and a later call goes on where that ends. FOLDER holds a clone of each repository.
"""

import argparse
import functools
import gzip
import json
import time
from collections import Counter
from contextlib import closing, contextmanager
from pathlib import Path

from app.bench.dataset import clone
from app.settings import load_settings
from app.wiring import namespace_of, open_backend
from sandbox.common.errors import JobError, PatchError
from sandbox.config import parse_config
from sandbox.environment.prepare import prepare_environment
from sandbox.gate.gate import Gate
from sandbox.gate.verdict import Verdict
from sandbox.git.repository import Repository

UPSTREAM = "upstream"


def rows(path):
    if not (path and path.exists()):
        return []
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as lines:
        return [json.loads(line) for line in lines]


@contextmanager
def open_judge(instance, source, config):
    """Gives a function from a fix and a patch of tests to a verdict. Either patch may raise `PatchError`."""
    settings, namespace = load_settings(), namespace_of(source)
    with Repository.borrow(source) as repository, closing(open_backend(settings).fleet(namespace)) as fleet:
        base = repository.commit(instance["base_commit"])

        @functools.cache
        def gate():
            """With the first recipe. The ladder would run a sample of the suite for each commit first."""
            environment = prepare_environment(fleet, repository, base, config, namespace=namespace)
            return Gate(repository, base, config, environment, cache=settings.cache(namespace, "gate"))

        def applied(patch):
            return repository.apply(base, patch.rstrip("\n").encode() + b"\n\n")

        @functools.cache
        def verify(tree):
            try:
                return gate().verify(tree, allow_changed_tests=True, allow_removed_tests=["*"])
            except JobError as error:
                return Verdict(verdict="error", reason=str(error))

        def judge(fix, tests):
            laid_over = {change.path: change.new for change in repository.changes(base, applied(tests))}
            return verify(repository.overlay(applied(fix), laid_over))

        yield judge


def judge_each(instance, patches, source, config):
    """Yield a verdict and its reason for each patch."""
    with open_judge(instance, source, config) as judge:
        for patch in patches:
            try:
                verdict = judge(patch["model_patch"], instance["test_patch"])
            except PatchError as error:
                yield "does not apply", str(error)
            else:
                yield verdict.verdict, verdict.reason


def summarise(results):
    upstream = [row for row in results if row["source"] == UPSTREAM]
    print(
        f"Upstream fixes verified: {sum(row['verdict'] == 'verified' for row in upstream)} of {len(upstream)}"
    )
    others = [row for row in results if row["source"] != UPSTREAM]
    for (resolved, verdict), number in sorted(Counter((r["resolved"], r["verdict"]) for r in others).items()):
        print(f"Candidates {'resolved' if resolved else 'unresolved'} there, {verdict} here: {number}")
    for row in results:
        if (row["verdict"] == "verified") != row["resolved"]:
            print(f"  {row['instance']} {row['source']}: {row['verdict']}. {row['reason'][:300]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("dataset", "repos", "results", "candidates"):
        parser.add_argument(f"--{name}", type=Path, required=name != "candidates")
    parser.add_argument("--config", default="", help="settings, as in .github/agent-fix.toml")
    parser.add_argument("instances", nargs="+")
    args = parser.parse_args()
    known = {row["instance_id"]: row for row in rows(args.dataset)}
    candidates, config = rows(args.candidates), parse_config(args.config.encode())
    for name in args.instances:
        instance, done = known[name], {row["source"] for row in rows(args.results) if row["instance"] == name}
        patches = [{"source": UPSTREAM, "model_patch": instance["patch"], "resolved": True}]
        patches += [row for row in candidates if row["instance_id"] == name]
        patches = [patch for patch in patches if patch["source"] not in done]
        verdicts = judge_each(instance, patches, clone(args.repos, instance["repo"]), config)
        started = time.monotonic()
        for patch, (verdict, reason) in zip(patches, verdicts, strict=False):
            row = {"instance": name, "source": patch["source"], "resolved": patch["resolved"]}
            row |= {"verdict": verdict, "reason": reason, "seconds": round(time.monotonic() - started)}
            with args.results.open("a") as results:
                print(json.dumps(row), file=results)
            started = time.monotonic()
    summarise([row for row in rows(args.results) if row["instance"] in args.instances])


if __name__ == "__main__":
    main()
