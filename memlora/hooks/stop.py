"""Stop and SessionEnd: queue the transcript, and see that a worker runs."""

from memlora.hooks.call import Call
from memlora.queue import jobs
from memlora.queue.launch import ensure_worker


def handle(call: Call) -> None:
    transcript = call.text("transcript_path")
    if not transcript or not call.settings.capture:
        return
    with call.store:
        call.store.execute("BEGIN IMMEDIATE")
        jobs.enqueue(call.store, jobs.CAPTURE, transcript, jobs.LIVE)
        jobs.enqueue(call.store, jobs.INDEX, call.project.root, jobs.BULK)
    ensure_worker(call.project)
