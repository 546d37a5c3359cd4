"""Notes an applied changeset in the event log, with the sessions and memories of its view."""

from datetime import datetime
from pathlib import Path

from memlora.clients.discovery import discover
from memlora.queue import jobs
from memlora.store import events
from memlora.store.database import Store
from memlora.store.view_links import made_in_view
from memlora.tasks.sweep import SLACK_MS
from memlora.workspaces.rules.contracts import Contract
from memlora.workspaces.storage import Json, escaped


def record_applied(store: Store, applied: Json, contract: Contract) -> None:
    """Safe to repeat, so a retried apply makes up for one that was killed before this."""
    view = contract["ext"]["workspacePath"]
    made_at = round(datetime.fromisoformat(contract["createdAt"]).timestamp() * 1000)
    since = (made_at - SLACK_MS) / 1000
    transcripts = list(discover(lambda cwd: Path(cwd).is_relative_to(view), None, since))
    sessions = sorted({transcript.id.partition("/")[0] for transcript in transcripts})
    with store.transaction():
        if events.about(store.db, applied["changesetId"], events.CHANGESET_APPLIED):
            return
        # Codex reports nothing until its hooks are trusted, and the view may soon be deleted.
        for transcript in transcripts if store.project.settings.capture else ():
            jobs.enqueue(store.db, jobs.CAPTURE, str(transcript.path))
        data = {
            "view": contract["viewId"],
            "commit": applied["commit"],
            "paths": [escaped(path) for path in applied["paths"]],
            # A memory that is captured later is linked through its session.
            "sessions": sessions,
            "memories": made_in_view(store.db, view, made_at, sessions),
        }
        store.record(events.CHANGESET_APPLIED, applied["changesetId"], data)
