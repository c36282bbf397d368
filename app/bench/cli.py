"""`agent-fix bench`. Each command imports its own machinery, so that the other commands start quickly."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sandbox.errors import JobError

if TYPE_CHECKING:
    from app.bench.locate import Report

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
    """How often the search finds the file that was fixed, beside plain BM25."""
    from app.bench.dataset import load
    from app.bench.locate import measure

    try:
        report = measure(load(dataset), repos, lambda line: typer.echo(line, err=True))
    except JobError as error:
        typer.echo(f"Error: {error}", err=True)
        if as_json:
            typer.echo(json.dumps({"error": str(error)}))
        raise typer.Exit(2) from None
    typer.echo(json.dumps(asdict(report)) if as_json else _table(report))


def _table(report: "Report") -> str:
    def row(name: str, cells: list[str]) -> str:
        return f"{name:<28}" + "".join(f"{cell:>8}" for cell in cells)

    lines = [row(f"Issues: {report.issues}", [f"Acc@{cutoff}" for cutoff in report.index])]
    for name, accuracy in (("Index", report.index), ("Plain BM25", report.plain_bm25)):
        lines.append(row(name, [f"{percent:.1f}" for percent in accuracy.values()]))
    lines += ["", "Points lost without each signal"]
    for signal, accuracy in report.without.items():
        lines.append(row(f"  {signal}", [f"{report.index[k] - accuracy[k]:.1f}" for k in accuracy]))
    return "\n".join(lines)
