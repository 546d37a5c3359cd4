"""The job that follows an upgrade: today's models rate what an earlier release merely heard."""

from memlora.actions.reextract import rate_again
from memlora.store import evidence
from memlora.store.connection import get_meta, set_meta
from memlora.tasks.job import Job

MOVED_TO_INBOX = "moved_to_inbox"
_DONE_THROUGH = "rerated_through"


def rerate(job: Job) -> None:
    db = job.store.db
    for session in evidence.sessions_after(db, get_meta(db, _DONE_THROUGH)):
        moved = rate_again(job.store, job.toolkit, session)
        with job.batch():
            set_meta(db, _DONE_THROUGH, session)
            set_meta(db, MOVED_TO_INBOX, int(get_meta(db, MOVED_TO_INBOX, "0")) + moved)
