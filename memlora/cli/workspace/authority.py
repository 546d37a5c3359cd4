"""`authority ...`."""

from typing import Any

import click

from memlora.cli.output import json_option
from memlora.cli.workspace import shared
from memlora.cli.workspace.shared import here, perform, report, token_option
from memlora.errors import MemloraError


@click.group()
def authority() -> None:
    """Check the mirrors, and keep the key in a session."""


@authority.command()
@json_option
def verify(as_json: bool) -> None:
    """Check the seals, and their readable mirrors in .awbs/authority/."""
    from memlora.workspaces.audit import verify_authority

    found = verify_authority(here())
    lines = [f"Differs from its seal: {path}" for path in found["mirrorMismatches"]]
    advice = ["Run `awbs authority repair-mirrors`."] if lines else ["Seals and mirrors agree."]
    report(found, as_json, lines + (found["errors"] or advice), found["ok"])


@authority.command("repair-mirrors")
@token_option
@json_option
def repair_mirrors(token: str | None, as_json: bool) -> None:
    """Rewrite the mirrors that differ from the ledger. Needs no token."""
    done = perform("repair-mirrors", token)
    lines = [f"Repaired: {path}" for path in done["repairedMirrors"]]
    report(done, as_json, lines or ["Nothing to repair."])


@authority.group()
def session() -> None:
    """Keep the key in memory, so that trusted writes need a token."""


@session.command()
@click.option(
    "--control-stdin",
    is_flag=True,
    help='Read {"recoverySecret": ..., "controllerToken": ...} from stdin. Required.',
)
@json_option
def start(control_stdin: bool, as_json: bool) -> None:
    """Move the key from the disk into a background process.

    Keep the recovery secret: after a crash or a reboot, nothing else brings the key back.
    """
    from memlora.workspaces.session import lifecycle

    repository = here()
    given = shared.read_stdin_object()[1] if control_stdin else None
    if given is None:
        raise MemloraError(
            'Give --control-stdin, and pipe in {"recoverySecret": "...", "controllerToken": "..."}.'
        )
    secret, token = (
        shared.secret_in(given, name) for name in ("recoverySecret", "controllerToken")
    )
    done = lifecycle.start(repository, secret, token)
    report(done, as_json, [*_status_lines(done), f"Recovery seal: {done['recoverySealPath']}"])


@session.command()
@json_option
def status(as_json: bool) -> None:
    """Say whether the session is active, inactive or stale. Stale fails."""
    from memlora.workspaces.session import lifecycle

    found = lifecycle.status(here())
    report(found, as_json, _status_lines(found), found["status"] != "stale")


@session.command()
@token_option
@json_option
def stop(token: str | None, as_json: bool) -> None:
    """End the session, and write the key back to disk."""
    from memlora.workspaces.session import lifecycle

    done = lifecycle.stop(here(), token)
    said = "Session stopped." if done["stopped"] else "No session was active."
    report(done, as_json, [f"{said} The key is on disk."])


@session.command()
@click.option(
    "--recovery-secret-stdin",
    is_flag=True,
    help="Read the recovery secret from stdin, as text or JSON. Required.",
)
@json_option
def recover(recovery_secret_stdin: bool, as_json: bool) -> None:
    """Bring the key back after a session has died."""
    from memlora.workspaces.session import lifecycle

    if not recovery_secret_stdin:
        raise MemloraError("Give --recovery-secret-stdin, and pipe in the recovery secret.")
    done = lifecycle.recover(here(), shared.read_secret("recoverySecret"))
    said = "Recovered." if done["recovered"] else "Nothing to recover."
    report(done, as_json, [f"{said} The key is on disk."])


def _status_lines(found: dict[str, Any]) -> list[str]:
    from memlora.workspaces.keys import RECOVER

    details = {
        "active": f"Process {found['pid']} holds the key, at {found['socketPath']}",
        "stale": f"Its process is gone. {RECOVER}",
        "inactive": "Trusted writes need no token.",
    }
    return [f"Session: {found['status']}", details[found["status"]]]
