"""`agent-fix bench`. Each command imports its own machinery, so that the other commands start quickly."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.terminal import failing_as, print_json, say

if TYPE_CHECKING:
    from app.bench.locate import Recalls, Report

bench = typer.Typer(no_args_is_help=True)


@bench.callback()
def _group() -> None:
    """Measure agent-fix on a data set."""


@bench.command()
def locate(
    dataset: Annotated[
        Path, typer.Option(metavar="FILE", help="Solved issues as SWE-bench JSON Lines, gzipped or not.")
    ],
    repos: Annotated[
        Path, typer.Option(metavar="FOLDER", help="Holds a clone of each repository, as OWNER/NAME or NAME.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON value.")] = False,
) -> None:
    """How often the search finds the file that was fixed, beside plain BM25, and what memory adds."""
    with failing_as(as_json):
        from app.bench.dataset import load
        from app.bench.locate import measure
        from app.settings import load_settings
        from app.wiring import fetch_embeddings

        def progress(line: str) -> None:
            say(line, stderr=True)

        report = measure(load(dataset), repos, fetch_embeddings(load_settings(), progress), progress)
        if as_json:
            print_json(asdict(report))
        else:
            say(f"{_table(report)}\n\n{_memory(report.recalls)}")


def _table(report: "Report") -> str:
    def row(name: str, cells: list[str]) -> str:
        return f"{name:<28}" + "".join(f"{cell:>8}" for cell in cells)

    lines = [row(f"Issues: {report.issues}", [f"Acc@{cutoff}" for cutoff in report.index])]
    rankings = {
        "Index": report.index,
        "Index with memory": report.with_memory,
        "Plain BM25": report.plain_bm25,
    }
    for name, accuracy in rankings.items():
        lines.append(row(name, [f"{percent:.1f}" for percent in accuracy.values()]))
    lines += ["", "Points lost without each signal"]
    for signal, accuracy in report.without.items():
        lines.append(row(f"  {signal}", [f"{report.index[k] - accuracy[k]:.1f}" for k in accuracy]))
    return "\n".join(lines)


def _memory(recalls: "Recalls") -> str:
    lines = [
        f"Issues with a recall: {recalls.issues}; it touched a fixed file in {recalls.issues_touching}",
        f"Episodes recalled: {recalls.episodes}; {recalls.episodes_touching} touched a fixed file",
    ]
    if recalls.lexical_only:
        lines.append(f"Recall was lexical only: {recalls.lexical_only}")
    return "\n".join(lines)
