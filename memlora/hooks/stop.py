"""Stop and SessionEnd: queue the transcript, and see that a worker runs."""

from memlora.hooks.call import Call
from memlora.ignored import CAPTURE_OFF, ignore_session
from memlora.queue import jobs
from memlora.queue.launch import ensure_worker
from memlora.store.connection import begin


def handle(call: Call) -> None:
    transcript = call.text("transcript_path")
    if not transcript:
        return
    if not call.settings.capture:
        ignore_session(call.project, call.session, CAPTURE_OFF)
        return
    with call.store:
        begin(call.store, to_write=True)
        jobs.enqueue(call.store, jobs.CAPTURE, transcript, jobs.LIVE)
        jobs.enqueue(call.store, jobs.SURVEY)
        jobs.enqueue(call.store, jobs.INDEX, call.project.root, jobs.BULK)
    ensure_worker(call.project)
