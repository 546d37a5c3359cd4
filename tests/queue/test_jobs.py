import threading

import pytest

from memlora import clock
from memlora.queue import jobs, leases
from memlora.workers import consumer


@pytest.fixture
def db(store):
    return store.db


@pytest.fixture
def advance(monkeypatch):
    now = [clock.now()]
    monkeypatch.setattr(clock, "now", lambda: now[0])

    def move(ms):
        now[0] += ms

    return move


def test_a_transcript_has_at_most_one_waiting_job(db):
    for _ in range(3):
        jobs.enqueue(db, jobs.CAPTURE, "a.jsonl")

    assert jobs.counts(db) == {"queued": 1, "leased": 0, "done": 0, "dead": 0}


def test_job_asked_for_while_it_runs_runs_again(db):
    jobs.enqueue(db, jobs.CAPTURE, "a.jsonl")
    lease = leases.claim(db)
    jobs.enqueue(db, jobs.CAPTURE, "a.jsonl")
    lease.finish()

    leases.claim(db).finish()

    assert jobs.counts(db)["done"] == 1
    assert leases.claim(db) is None


def test_worker_presumed_dead_commits_nothing(store, db):
    jobs.enqueue(db, jobs.CAPTURE, "a.jsonl")
    stale = leases.claim(db)
    leases.take_over(db)
    fresh = leases.claim(db)

    with pytest.raises(leases.LeaseLostError), store.transaction():
        db.execute("INSERT INTO roots VALUES ('/somewhere')")
        stale.finish()

    assert fresh.is_held()
    assert db.execute("SELECT count(*) FROM roots").fetchone()[0] == 0


def test_failures_back_off_then_die_and_a_new_enqueue_revives(db, advance):
    jobs.enqueue(db, jobs.CAPTURE, "a.jsonl")
    for _ in range(leases.MAX_FAILURES):
        leases.claim(db).fail("boom")
        assert leases.claim(db) is None
        advance(leases.MAX_BACKOFF_MS)

    assert jobs.counts(db)["dead"] == 1
    jobs.enqueue(db, jobs.CAPTURE, "a.jsonl")
    assert leases.claim(db)


def test_progress_keeps_a_job_alive_through_any_number_of_kills(db):
    jobs.enqueue(db, jobs.CAPTURE, "a.jsonl")
    for _ in range(3 * leases.MAX_FAILURES):
        leases.claim(db).renew()
        leases.take_over(db)

    assert jobs.counts(db)["queued"] == 1


def test_job_that_kills_its_worker_dies(db):
    jobs.enqueue(db, jobs.CAPTURE, "a.jsonl")
    for _ in range(leases.MAX_FAILURES):
        leases.claim(db)
        leases.take_over(db)

    assert jobs.counts(db)["dead"] == 1


def test_clock_set_back_does_not_strand_a_retry(db, advance):
    jobs.enqueue(db, jobs.CAPTURE, "a.jsonl")
    leases.claim(db).fail("boom")
    advance(-3_600_000)

    assert leases.claim(db)


def test_history_of_done_jobs_is_bounded(db):
    for number in range(leases.DONE_JOBS_KEPT + 20):
        jobs.enqueue(db, jobs.CAPTURE, f"{number}.jsonl")
        leases.claim(db).finish()
    leases.take_over(db)

    assert jobs.counts(db)["done"] == leases.DONE_JOBS_KEPT


def test_long_import_gives_way_to_a_live_session(store, db, monkeypatch):
    order = []

    def body(job):
        order.append(job.argument)
        if order == ["old"]:
            jobs.enqueue(db, jobs.CAPTURE, "live", jobs.LIVE)
        job.checkpoint()

    monkeypatch.setattr(consumer, "run_body", body)
    jobs.enqueue(db, jobs.CAPTURE, "old", jobs.BULK)
    consumer.Consumer(store, threading.Event()).run_until_idle(0)

    assert order == ["old", "live", "old"]
    assert jobs.counts(db)["done"] == 2


def test_ctrl_c_inside_a_job_stops_the_worker_and_loses_nothing(store, db, monkeypatch):
    ran = []

    def body(job):
        ran.append(job.argument)
        if len(ran) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(consumer, "run_body", body)
    for name in ("first", "second"):
        jobs.enqueue(db, jobs.CAPTURE, name)
    with pytest.raises(KeyboardInterrupt):
        consumer.Consumer(store, threading.Event()).run_until_idle(0)
    consumer.Consumer(store, threading.Event()).run_until_idle(0)

    assert ran == ["first", "first", "second"]
