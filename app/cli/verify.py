"""`agent-fix verify`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from app.cli.files import check_writable, read_patch
from app.cli.gate import open_gate
from app.cli.reports import show_verdict
from app.cli.terminal import COULD_NOT, NO_FIX, SUCCESS, print_json
from sandbox.common.errors import JobError
from sandbox.common.text import printable
from sandbox.config import ClaimName, load_config
from sandbox.gate.rules.bounds import Bounds
from sandbox.gate.verdict import Verdict
from sandbox.git.merge import merge_base
from sandbox.git.repository import Repository

_NOT_IN_JSON = {"watched", "regression_free", "failed_check", "unexecuted", "untested"}


@dataclass(frozen=True)
class Question:
    """What the command is asked to judge."""

    repo: Path
    patch: Path | None
    head: str | None
    base: str
    claim: ClaimName | Literal["auto"]
    allow_changed_tests: bool
    allow_removed_tests: Sequence[str]
    allow_dependencies: bool


def main(question: Question, markdown: Path | None, as_json: bool) -> int:
    if markdown:
        check_writable(markdown)
    try:
        verdict, commit = _verify(question)
    except JobError as error:
        _write_report(markdown, Verdict(verdict="error", reason=printable(str(error))))
        raise
    _write_report(markdown, verdict, commit)
    if as_json:
        print_json(verdict.model_dump(mode="json", exclude=_NOT_IN_JSON))
    else:
        show_verdict(verdict)
    return {"verified": SUCCESS, "rejected": NO_FIX, "error": COULD_NOT}[verdict.verdict]


def _verify(question: Question) -> tuple[Verdict, str]:
    """The verdict, and the head's commit if there is one."""
    if (question.patch is None) == (question.head is None):
        raise JobError("Give either --patch FILE or --head REV.")
    patch = read_patch(question.patch) if question.patch else b""
    with Repository.borrow(question.repo) as repository:
        base = repository.commit(question.base)
        config = load_config(repository, base)
        if question.head is None:
            head = ""
            tree = repository.apply(base, patch)
        else:
            head = repository.commit(question.head)
            tree = repository.tree(head)
            base = merge_base(repository, base, head)
            if base == head:
                raise JobError(
                    f"{question.head} has no commit that {question.base} lacks. "
                    "Name the branch that it is to be merged into with --base."
                )
        # The gate would say the same, but only after set-up.
        bounds = Bounds(repository, config.protected_paths)
        if reason := bounds.violation(base, tree, allow_dependencies=question.allow_dependencies):
            claim = None if question.claim == "auto" else question.claim
            return Verdict(verdict="rejected", reason=reason, claim=claim), head
        with open_gate(repository, base, config) as (gate, _):
            verdict = gate.verify(
                tree,
                claim=question.claim,
                allow_changed_tests=question.allow_changed_tests,
                allow_removed_tests=question.allow_removed_tests,
                allow_dependencies=question.allow_dependencies,
            )
    return verdict, head


def _write_report(path: Path | None, verdict: Verdict, commit: str = "") -> None:
    if path is None:
        return
    from app.comments.messages import verdict_report

    try:
        path.write_text(f"{verdict_report(verdict, commit)}\n", encoding="utf-8")
    except OSError as error:
        raise JobError(f"Cannot write {path}: {error.strerror}.") from None
