"""Every suite that a repository has: those that its CI runs, and those that its manifests show."""

from collections.abc import Iterator
from dataclasses import dataclass

from sandbox.environment.declared.commands import add_commands
from sandbox.environment.declared.job import Job
from sandbox.environment.declared.shell import Command, parse_script
from sandbox.environment.files import Files
from sandbox.environment.recipe import NotRun, suite_title
from sandbox.languages.ecosystem import Found, holds, is_sample
from sandbox.languages.ecosystems import ECOSYSTEMS

_Runs = dict[str, list[tuple[Command, Job]]]
"""Test commands and their jobs, by the folder in which they start."""


@dataclass(frozen=True)
class Candidate:
    folder: str
    ecosystem: str | None
    found: Found
    job: Job
    """The one that runs it. It has no source if it is only what a developer would type."""

    def left_out(self, reason: str) -> NotRun:
        title = suite_title(self.found.tests.command or self.found.tests.runner or "the tests", self.folder)
        return NotRun(suite=title, folder=self.folder, reason=reason)


def find_candidates(files: Files, jobs: list[Job]) -> tuple[list[Candidate], list[NotRun]]:
    """The suites that are worth trying, the largest first, and those that are not."""
    sized: list[tuple[int, Candidate]] = []
    not_run: list[NotRun] = []
    for name, ecosystem in ECOSYSTEMS.items():
        found = list(_of_ecosystem(files, jobs, name))
        own = [each for each in found if isinstance(each, Candidate)]
        tests = ecosystem.own_tests(files) if own else []
        sized += [(_size(each, own, tests), each) for each in own]
        not_run += dict.fromkeys(each for each in found if isinstance(each, NotRun))
    kept: list[Candidate] = []
    for _, each in sorted(sized, key=lambda pair: -pair[0]):
        if kept and (reason := _objection(files, each, kept)):
            not_run.append(each.left_out(reason))
        else:
            kept.append(each)
    return kept, not_run


def _of_ecosystem(files: Files, jobs: list[Job], name: str) -> Iterator[Candidate | NotRun]:
    ecosystem = ECOSYSTEMS[name]
    runs: _Runs = {}
    for job in jobs:
        _add_runs(runs, files, job, name)
    for folder in ecosystem.tested_folders(files):
        if _is_reached(files, runs, folder, name):
            continue
        usual = (_typed(files, folder, script) for script in ecosystem.usual_commands(files, folder))
        is_run = any(_add_runs(runs, files, job, name) for job in usual)
        if not is_run and folder not in runs:
            reason = "No command that runs them was found."
            yield NotRun(suite=suite_title(f"{ecosystem.title} tests", folder), folder=folder, reason=reason)
    for folder, listed in runs.items():
        for each in ecosystem.suites(files, [command for command, _ in listed]):
            if isinstance(each, NotRun):
                yield each
            else:
                job = next(job for command, job in listed if command is each.command)
                yield Candidate(folder, name, each, job)


def _typed(files: Files, folder: str, script: str) -> Job:
    job = Job()
    add_commands(job, files, parse_script(script, folder, {}))
    return job


def _add_runs(runs: _Runs, files: Files, job: Job, name: str) -> bool:
    """Add the job's test commands, and say whether it has any."""
    tests = [each for each in job.commands if (each.purpose, each.ecosystem) == ("test", name)]
    for command in tests:
        if files.has_folder(command.folder):
            runs.setdefault(command.folder, []).append((command, job))
    return bool(tests)


def _is_reached(files: Files, runs: _Runs, project: str, name: str) -> bool:
    """Whether a project's tests are run from a folder inside it, or by a project around it."""
    ecosystem = ECOSYSTEMS[name]
    for folder in runs.keys() - {project}:
        is_around = holds(folder, project) and ecosystem.covers(files, folder, project)
        if is_around or ecosystem.nearest_project(files, folder) == project:
            suites = ecosystem.suites(files, [command for command, _ in runs[folder]])
            if any(isinstance(each, Found) for each in suites):
                return True
    return False


def _size(candidate: Candidate, alike: list[Candidate], tests: list[str]) -> int:
    """How many test files it has that are not those of a suite further in."""
    folder = candidate.folder
    inner = {each.folder for each in alike if each.folder != folder and holds(folder, each.folder)}
    return sum(holds(folder, path) and not any(holds(each, path) for each in inner) for path in tests)


def _objection(files: Files, candidate: Candidate, kept: list[Candidate]) -> str | None:
    """Why a suite beside the main one is not worth trying."""
    main = kept[0]
    ecosystem = ECOSYSTEMS[candidate.ecosystem or ""]
    if is_sample(f"{candidate.folder}/"):
        return "It belongs to an example."
    job = candidate.job
    is_variant = any(
        (each.folder, each.ecosystem) == (candidate.folder, candidate.ecosystem) for each in kept
    )
    if is_variant and job.other_images and not job.services and all(each.job is not job for each in kept):
        return f"It needs {', '.join(job.other_images)}, which a sandbox cannot start."
    if job.source or candidate.ecosystem == main.ecosystem:
        return None
    is_embedded = ecosystem.often_embedded and holds(main.folder, candidate.folder)
    return (
        "CI does not run it." if is_embedded or not ecosystem.has_manifest(files, candidate.folder) else None
    )
