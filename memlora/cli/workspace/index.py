"""`index ...` and `summary ...`."""

from typing import TextIO

import click

from memlora.cli.output import json_option
from memlora.cli.workspace.shared import here, report
from memlora.errors import MemloraError


@click.group()
def index() -> None:
    """Search the trusted tree's paths and summaries."""


@index.command()
@json_option
def rebuild(as_json: bool) -> None:
    """Build the index anew from the ledger and the summaries."""
    from memlora.workspaces import index

    done = index.rebuild(here())
    counts = f"{done['active']} active, {done['removed']} removed"
    report(done, as_json, [f"Index rebuilt: {counts} -> {done['path']}"])


@index.command()
@click.argument("term", nargs=-1)
@click.option(
    "--status",
    type=click.Choice(["active", "removed", "all"], case_sensitive=False),
    default="active",
    show_default=True,
    help="Whether the path is still in the trusted tree.",
)
@json_option
def query(term: tuple[str, ...], status: str, as_json: bool) -> None:
    """Find paths by name or summary; with no TERM, list them all.

    Put `--` before a TERM that starts with a dash.
    """
    from memlora.workspaces import index

    found = index.query(here(), " ".join(term), status)
    lines = (f"{row['status']:7} {row['kind']:9} {_summary_line(row)}" for row in found)
    report(found, as_json, lines)


@click.group()
def summary() -> None:
    """Keep notes on what paths are for."""


@summary.command("set")
@click.argument("path")
@click.option("--text", help="The summary.")
@click.option("--file", type=click.File(encoding="utf-8-sig"), help="A UTF-8 file that holds it.")
@json_option
def set_summary(path: str, text: str | None, file: TextIO | None, as_json: bool) -> None:
    """Write the summary of a file or a folder."""
    from memlora.workspaces import summaries

    if (text is None) == (file is None):
        raise MemloraError("Give either --text or --file.")
    try:
        content = file.read(summaries.MAX_SUMMARY_CHARS + 1) if file else text
    except UnicodeError as error:
        raise MemloraError("The summary's file is not UTF-8 text. Save it as UTF-8.") from error
    done = summaries.set_summary(here(), path, content or "")
    note = " (not in the trusted tree)" if done["kind"] == "unknown" else ""
    report(done, as_json, [f"Summary set: {done['path']}{note}"])


@summary.command("get")
@click.argument("path")
@json_option
def get_summary(path: str, as_json: bool) -> None:
    """Show a path's summary. With --json, a path that has none gives null."""
    from memlora.workspaces import summaries
    from memlora.workspaces.rules.paths import normalise

    found = summaries.read_summaries(here()).get(normalise(path))
    if not found and not as_json:
        raise MemloraError(f"{path} has no summary. Write one with `awbs summary set`.")
    report(found, as_json, [found["summary"]] if found else [])


@summary.command("list")
@json_option
def list_summaries(as_json: bool) -> None:
    """List all summaries."""
    from memlora.workspaces import summaries

    found = list(summaries.read_summaries(here()).values())
    report(found, as_json, map(_summary_line, found))


def _summary_line(row: dict[str, str]) -> str:
    return f"{row['path']} :: {' '.join(row['summary'].split())}"
