"""What the suites that ran say nothing about."""

from collections import defaultdict
from collections.abc import Sequence

from sandbox.common.text import printable
from sandbox.environment.diagnosis import wants_service
from sandbox.environment.recipe import NotRun
from sandbox.gate.evidence import Evidence
from sandbox.gate.health import sort_failures
from sandbox.gate.patch import Patch, is_document
from sandbox.gate.verdict import Untested
from sandbox.gate.wording import as_case, ids
from sandbox.languages.registry import language_of
from sandbox.suite.runner import lineage
from sandbox.suite.targets import Targets


def find_untested(patch: Patch, evidence: Evidence, targets: Targets, not_run: Sequence[NotRun]) -> Untested:
    report = evidence.whole[0] if evidence.whole else evidence.base.report
    without_service = defaultdict(list)
    for case in (*report.cases, *map(as_case, report.unloaded)):
        if case.status == "skipped" and (service := wants_service(case)):
            without_service[service].append(case.id)
    executed = _executed_files(evidence)
    changed = (each.path for each in patch.fix if each.kind != "prose" and not is_document(each.path))
    paths = (printable(path) for path in changed if _is_uncovered(path, targets, not_run))
    return Untested(
        paths=[path for path in paths if path not in executed],
        suites={each.suite: each.reason for each in not_run},
        without_service=without_service,
        offline=ids(sort_failures(report)[1]),
    )


def _executed_files(evidence: Evidence) -> set[str]:
    reaches = (evidence.reach, evidence.coverage.written if evidence.coverage else None)
    return {place.rpartition(":")[0] for reach in reaches if reach for place in reach.hit}


def _is_uncovered(path: str, targets: Targets, not_run: Sequence[NotRun]) -> bool:
    """Whether it is code that no suite around it runs, or the suite nearest to it is one that did not run."""
    language = language_of(path)
    running = [
        target.folder
        for target in targets.around(path)
        if not (language and target.runner.languages) or language.name in target.runner.languages
    ]
    idle = [each.folder for each in not_run if each.folder in lineage(path)]
    if not running:
        return bool(language or idle)
    return any(len(folder) > len(running[0]) for folder in idle)
