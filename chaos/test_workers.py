"""Real workers, killed and crowded, against an undisturbed run."""

import itertools
import random
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks import transcripts
from benchmarks.harness import program
from chaos.support import FULL, faults, open_store, posix_only, settle, wait_until, workers
from memlora.queue import jobs

KILLS = 200 if FULL else 10


def everything(project):
    db = open_store(project)
    counts = [db.execute(f"SELECT count(*) FROM {t}").fetchone() for t in ("messages", "events")]
    return project.json("show", "--all"), counts, db.execute("PRAGMA integrity_check").fetchall()


def test_killed_workers_neither_lose_nor_repeat_memories(new_project):
    dice = random.Random(0)
    calm, shaken = new_project(), new_project()
    text = b"".join(
        itertools.islice(transcripts.turns(0, "/project", "s", 200, steering=1), KILLS * 15)
    )
    calm.transcript_path("s").write_bytes(text)
    calm.run("import", calm.transcript_path("s"))
    cuts = [0, *sorted(dice.sample(range(3000, len(text)), KILLS - 1)), len(text)]
    db, caught_working = open_store(shaken), 0
    busy = "SELECT 1 FROM jobs WHERE task = 'capture' AND state = 'leased'"
    progress = (
        "SELECT attempt, state, updated FROM jobs WHERE task = 'capture' AND state != 'queued'"
    )

    for start, end in itertools.pairwise(cuts):
        with shaken.transcript_path("s").open("ab") as file:
            file.write(text[start:end])
        shaken.hook("Stop", "s")
        # Most kills wait for the capture to get going, since starting up takes far longer.
        for _ in range(dice.choice([0, 1, 3, 3, 3])):
            seen = db.execute(progress).fetchall()
            if not seen or seen[0][1] == "leased":
                wait_until(lambda seen=seen: db.execute(progress).fetchall() not in (seen, []))
        time.sleep(dice.uniform(0, 0.02))
        shaken.kill()
        wait_until(lambda: not shaken.processes())
        caught_working += len(db.execute(busy).fetchall())
    shaken.hook("Stop", "s")
    shaken.drain()

    assert caught_working > 0
    assert everything(shaken) == everything(calm)
    assert calm.memories()


def test_many_hooks_at_once_start_one_worker_and_lose_no_job(project):
    settle(project)
    rules = [f"Never import library{n}x in this project." for n in range(50 if FULL else 20)]
    sessions = [project.say([{"role": "user", "text": rule}]) for rule in rules]
    (command,) = project.hook_commands("Stop")

    def stop(session):
        return project.execute(command, project.payload("Stop", session))

    with ThreadPoolExecutor(len(sessions)) as pool:
        outputs = {(done.stdout, done.stderr) for done in pool.map(stop, sessions)}
    assert outputs == {("", "")}
    assert len(workers(project)) == 1

    project.hook("SessionStart", source="startup")
    project.drain()
    said = open_store(project).execute("SELECT text FROM messages")
    assert sorted(text for (text,) in said) == sorted(rules)


@posix_only
def test_worker_leaves_when_idle_and_strands_no_job(project):
    (project.root / ".memlora" / "config.toml").write_text("worker_idle_seconds = 0\n")
    settle(project)
    db, dice = open_store(project), random.Random(0)

    for number in range(100 if FULL else 10):
        project.hook("Stop", project.say([{"role": "user", "text": f"hello {number}"}]))
        time.sleep(dice.uniform(0, 0.4))
    wait_until(lambda: not workers(project))

    assert db.execute("SELECT count(*) FROM jobs WHERE state != 'done'").fetchone() == (0,)
    assert db.execute("SELECT count(*) FROM messages").fetchone() == (number + 1,)


def test_job_that_always_crashes_dies_alone_and_replay_retries_it(project):
    settle(project)
    db = open_store(project)
    db.execute(
        """CREATE TRIGGER poison BEFORE INSERT ON messages WHEN new.text LIKE '%pickle%'
        BEGIN SELECT raise(ABORT, 'poisoned'); END"""
    )
    project.capture([{"role": "user", "text": "Never use pickle in this project."}])
    project.capture([{"role": "user", "text": "Never deploy on Fridays."}])

    assert len(project.memories()) == 1
    assert "poisoned" in faults(project)
    assert project.run("doctor", "--strict", check=False).returncode == 1

    db.execute("DROP TRIGGER poison")
    project.run("replay")
    assert len(project.memories()) == 2
    assert faults(project) == ""


def test_clock_that_jumped_back_strands_nothing(project):
    settle(project)
    next_year = int(time.time() + 365 * 86400) * 1000
    db = open_store(project)
    db.execute("UPDATE meta SET value = ? WHERE key = 'swept_at'", (next_year,))
    db.execute("UPDATE jobs SET state = 'queued', due = ?1, updated = ?1", (next_year,))
    project.say([{"role": "user", "text": "Never deploy on Fridays."}])

    project.hook("SessionStart", source="startup")
    project.drain()

    assert len(project.memories()) == 1


def test_worker_finds_folders_that_were_named_by_relative_paths(new_project):
    project = new_project(init=False)
    project.say([{"role": "user", "text": "Never deploy on Fridays."}])
    (project.home / ".claude").rename(project.home / "claude")
    project.env |= {"MEMLORA_HOME": "../home/.memlora", "CLAUDE_CONFIG_DIR": "../home/claude"}

    project.init()

    db = open_store(project)
    wait_until(lambda: db.execute("SELECT 1 FROM memories").fetchall())


def test_running_worker_obeys_capture_being_switched_off(project):
    db = open_store(project)
    wait_until(lambda: not jobs.any_open(db))
    (project.root / ".memlora" / "config.toml").write_text("capture = false\n")
    project.say([{"role": "user", "text": "Never deploy on Fridays."}])

    project.hook("SessionStart", source="startup")
    wait_until(lambda: not jobs.any_open(db))

    assert db.execute("SELECT count(*) FROM messages").fetchone() == (0,)


@posix_only
def test_ctrl_c_stops_an_import_and_the_next_one_finishes_it(project):
    settle(project)
    path, db = project.transcript_path("s"), open_store(project)
    rules = [f"Never import library{n}x in this project." for n in range(150)]
    project.say([{"role": "user", "text": rule} for rule in rules], "s")
    how = {"cwd": project.root, "env": project.env, "stderr": subprocess.PIPE, "text": True}
    # A test run that a shell put in the background hands down an ignored SIGINT.
    how["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([program(), "import", path], **how) as importing:
        wait_until(lambda: db.execute("SELECT 1 FROM messages").fetchall())
        importing.send_signal(signal.SIGINT)
        assert importing.communicate(timeout=60)[1].strip() == "Aborted!"

    project.run("import")
    assert [text for (text,) in db.execute("SELECT text FROM messages ORDER BY seq")] == rules
