"""The job that looks at what changes outside conversation: rule files, branches, passed checks."""

import json
import os
from dataclasses import replace
from pathlib import Path

from memlora import clock, kinds
from memlora.actions import drafts, linking, rule_files, upkeep
from memlora.actions.drafts import Draft
from memlora.clients import CLIENTS
from memlora.git import Git
from memlora.project import git_common_dir
from memlora.store import activity, events, inbox, reading, statements
from memlora.store.connection import get_meta, set_meta
from memlora.tasks.job import Job

RULE_FILE_FAULTS = "rule_file_faults"
BATCH = 25
# A stop that was passed in this many sessions is probably wrong.
RETRIED_SESSIONS = 3
ENDED_BRANCH_SCORE = 5.0

_STAMP = "rule_files"


def survey(job: Job) -> None:
    _follow_files(job)
    _end_branches(job)
    _doubt_passed_stops(job)


def _follow_files(job: Job) -> None:
    store, root = job.store, job.store.project.main
    files = rule_files.in_working_tree(root)
    notes = [
        path
        for client in CLIENTS
        for path in client.own_memories(root)
        if store.project.settings.capture
    ]
    stored = statements.from_files(store.db)
    known, stamp = json.loads(get_meta(store.db, _STAMP, "[[], null]"))
    watched = sorted({*files.names, *known, *map(str, notes)})
    before = {name: _stamp(root, name) for name in watched}
    if stamp == [len(stored), before]:
        return
    found = {draft.id: draft for draft in (*files.drafts(), *rule_files.own_memories(notes))}
    now = {(draft.file, draft.text): draft for draft in found.values()}
    with job.batch():
        for old in map(Draft.from_row, stored):
            # One that corrects another is what a person added to a line: its checks, or a pin.
            new = now.get((old.file, old.text)) if old.corrects else found.get(old.id)
            _follow(job, old, new, is_unread=old.file in files.faults)
    known_ids = {row["id"] for row in stored}
    _add(job, [draft for draft in found.values() if draft.id not in known_ids])
    with job.batch():
        read = sorted({*files.names, *files.opened, *map(str, notes)})
        stamps = {name: before.get(name) or _stamp(root, name) for name in read}
        set_meta(
            store.db, _STAMP, json.dumps([read, [len(statements.from_files(store.db)), stamps]])
        )
        set_meta(store.db, RULE_FILE_FAULTS, " ".join(files.faults.values()))


def _stamp(root: str, name: str) -> list[int]:
    try:
        status = os.stat(os.path.join(root, name))
    except OSError:
        return []
    return [status.st_mtime_ns, status.st_ctime_ns, status.st_size]


def _follow(job: Job, old: Draft, new: Draft | None, is_unread: bool) -> None:
    if old.text == kinds.ERASED or is_unread:  # A slip in a file must not lift its rules.
        return
    if new is None:
        job.store.record(events.WITHDRAWN, old.id)
        return
    place = replace(old, line=new.line, loaded_by=new.loaded_by)
    if (changed := place if old.corrects else replace(new, said_at=old.said_at)) != old:
        drafts.record(job.store, changed, followed=True)


def _add(job: Job, new: list[Draft]) -> None:
    for start in range(0, len(new), BATCH):
        batch = new[start : start + BATCH]
        for position, draft in enumerate(batch):
            draft.said_at, draft.position = clock.now(), position
            linking.link(job.store.db, job.toolkit, [draft], among=lambda said: not said["file"])
        with job.batch():
            for draft in batch:
                drafts.record(job.store, draft)


def _end_branches(job: Job) -> None:
    """What held on a branch that is merged or deleted goes to the inbox: it may now hold
    for all.
    """
    store = job.store
    own = [row for row in statements.on_branches(store.db) if row["author"] in store.people.mine]
    if not own or not git_common_dir(store.project.main):
        return
    git = Git(Path(store.project.main))
    ended = {branch for branch in {row["branch"] for row in own} if _has_ended(git, branch)}
    with job.batch():
        for draft in (Draft.from_row(row) for row in own if row["branch"] in ended):
            drafts.record(
                store, replace(draft, trust=kinds.CANDIDATE, score=ENDED_BRANCH_SCORE, pointed=True)
            )


def _has_ended(git: Git, branch: str) -> bool:
    ref = f"refs/heads/{branch}"
    if git.answer("show-ref", "--verify", ref) is None:
        return git.answer("symbolic-ref", "-q", "HEAD") != ref  # It may have no commit yet.
    default = git.answer("symbolic-ref", "-q", "refs/remotes/origin/HEAD") or ""
    trunks = {"main", "master", default.removeprefix("refs/remotes/origin/")}
    holders = git.text("for-each-ref", "--format=%(refname)", "--contains", ref).split("\n")
    names = {
        holder.removeprefix("refs/heads/").removeprefix("refs/remotes/origin/")
        for holder in holders
    }
    # A branch that was only just made is part of the trunk too.
    had_work = "commit" in git.text("reflog", "show", "--format=%gs", ref, "--")
    return branch not in trunks and had_work and not trunks.isdisjoint(names)


def _doubt_passed_stops(job: Job) -> None:
    store = job.store
    for wording, at in activity.often_retried(store.project, RETRIED_SESSIONS).items():
        flagged = events.about(store.db, wording, events.FLAGGED)
        if statements.find(store.db, wording) and all(event.at < at for event in flagged):
            memory = reading.find_memory(store.db, wording)
            if memory["wording"] == wording and memory["id"] not in (
                r["id"] for r in inbox.doubted(store.db)
            ):
                upkeep.flag(store, wording, "Agents keep passing its check by repeating the call.")
