"""`memlora doctor`."""

import click

from memlora.cli.output import echo_json, json_option, project_argument
from memlora.display import printable

COLOURS = {"ok": "green", "note": "yellow", "degraded": "red"}


@click.command()
@project_argument
@click.option("--strict", is_flag=True, help="Exit 1 if anything is degraded.")
@json_option
def doctor(path: str | None, strict: bool, as_json: bool) -> None:
    """Check every part, and say what to do about any fault.

    The clients' rows tell what a client would get if it were started in this very folder.
    """
    from dataclasses import asdict

    from memlora.health.report import examine

    report = examine(path)
    if as_json:
        echo_json({"ok": report.ok, **asdict(report)})
    else:
        width = max(len(check.name) for check in report.checks)
        for check in report.checks:
            status = click.style(f"{check.status:<8}", fg=COLOURS[check.status])
            click.echo(f"{status}  {check.name:<{width}}  {printable(check.detail)}")
    if strict and not report.ok:
        raise SystemExit(1)
