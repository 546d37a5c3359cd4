"""Options and output that the workspace commands share."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from memlora.cli.output import echo, echo_json
from memlora.errors import MemloraError

if TYPE_CHECKING:
    from memlora.workspaces.repository import Repository


def report(value: object, as_json: bool, lines: Iterable[str], ok: bool = True) -> None:
    """Print the value as JSON or the lines as text, then fail unless `ok`."""
    if as_json:
        echo_json(value)
    else:
        for line in lines:
            echo(line.replace("\r\n", "\n"))
    if not ok:
        sys.exit(1)


def here() -> "Repository":
    from memlora.workspaces.repository import find_repository

    return find_repository(Path.cwd())


def perform(operation: str, token: str | None = None, **arguments: object) -> Any:
    from memlora.workspaces import keyholder

    return keyholder.perform(here(), operation, token, **arguments)


def read_stdin_object() -> tuple[str, dict[str, Any] | None]:
    """Return stdin as text, and as an object if it is one in JSON."""
    text = sys.stdin.read().strip()
    try:
        value = json.loads(text)
    except ValueError:
        return text, None
    return text, value if isinstance(value, dict) else None


def secret_in(given: dict[str, Any], field: str) -> str:
    value = given.get(field)
    if not isinstance(value, str) or not value.strip():
        raise MemloraError(f"stdin has no {field}. Pipe it in.")
    # Trimmed as raw text is, so that either form of one secret works.
    return value.strip()


def read_secret(field: str) -> str:
    text, given = read_stdin_object()
    return secret_in({field: text} if given is None else given, field)


token_option = click.option(
    "--control-token-stdin",
    "token",
    is_flag=True,
    callback=lambda _context, _option, given: read_secret("controllerToken") if given else None,
    help="Read the session's controller token from stdin, as text or JSON.",
)
