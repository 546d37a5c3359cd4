"""Trying checks outside a session: on a given call, a diff, or the calls of recent sessions."""

import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from memlora import clients
from memlora.actions.drafts import Draft
from memlora.clients.transcripts import latest_records
from memlora.git import Git
from memlora.guard import effects
from memlora.guard.checks import REMIND, Check, in_words, keys_of
from memlora.guard.decision import decide
from memlora.guard.derivation import derive
from memlora.guard.effects import Effect
from memlora.store import cursors
from memlora.store.reading import SHORT_ID

LATEST_CALLS, LATEST_TRANSCRIPTS = 500, 30
# The share of calls from which a check is a nuisance, and the fewest firings that can show it.
TOO_OFTEN_TO_REMIND, TOO_OFTEN_TO_HALT, FEW = 0.1, 0.02, 3

Json = dict[str, Any]


class ListedRules:
    """Memories in their JSON form, as the guard asks for them."""

    def __init__(self, memories: Iterable[Json]) -> None:
        self.memories = list(memories)
        self._by_key: dict[str, list[tuple[Json, Check]]] = {}
        for memory in self.memories:
            for check in memory["checks"]:
                for key in keys_of(check):
                    self._by_key.setdefault(key, []).append((memory, check))

    def checks(self, keys: set[str]) -> list[tuple[Json, Check]]:
        found = (pair for key in sorted(keys & self._by_key.keys()) for pair in self._by_key[key])
        return list({id(pair[1]): pair for pair in found}.values())

    def memory(self, place: Json) -> tuple[Json, list[str]]:
        return place, place["paths"]


def as_memory(rule: Draft) -> Json:
    """Return a rule that was just read from a file, with the fields that a finding shows."""
    checks = derive(rule.type, rule.text, True) if rule.checks is None else rule.checks
    place = {"file": f"{rule.file}:{rule.line}", "paths": rule.paths}
    return {"id": rule.id, "type": rule.type, "text": rule.text, "checks": checks} | place


def findings(rules: ListedRules, root: str, call: list[Effect]) -> list[Json]:
    return [
        {"do": each.do, "phrase": each.phrase, "path": each.path, "check": each.check}
        | {name: each.memory[name] for name in ("id", "text", "file")}
        for each in decide(rules, root, call)
    ]


def rates(rules: ListedRules, root: str, db: sqlite3.Connection) -> Json:
    """Return how often each check would have fired on the latest calls in the transcripts."""
    has_checks = any(memory["checks"] for memory in rules.memories)
    calls = list(islice(_latest_calls(db, root), LATEST_CALLS * has_checks))
    fired = Counter(
        each for call in calls for each in {id(f.check) for f in decide(rules, root, call)}
    )
    listed = []
    for memory in rules.memories:
        for check in memory["checks"]:
            share = TOO_OFTEN_TO_REMIND if check["do"] == REMIND else TOO_OFTEN_TO_HALT
            times, most = fired[id(check)], share * len(calls)
            verdict = {"check": check, "fired": times, "too_often": times >= FEW and times > most}
            listed.append({"id": memory["id"], "text": memory["text"]} | verdict)
    return {"calls": len(calls), "checks": listed}


def rate_lines(found: Json, only_warnings: bool = False) -> list[str]:
    return [
        f"[{each['id'][:SHORT_ID]}] {in_words(each['check'])}: "
        f"{each['fired']} of the last {found['calls']} calls"
        + ". Warning: that is too many, so narrow it."
        * each["too_often"]
        for each in found["checks"]
        if each["too_often"] or not only_warnings
    ]


def _latest_calls(db: sqlite3.Connection, root: str) -> Iterator[list[Effect]]:
    paths = sorted(filter(os.path.isfile, cursors.offsets(db)), key=os.path.getmtime)
    for path in paths[::-1][:LATEST_TRANSCRIPTS]:
        for transcript, record in latest_records(Path(path)):
            client = clients.named(transcript.client)
            for tool, given in client.calls(record):
                if call := client.effects(tool, given, transcript.cwd or root):
                    for effect in call:  # The file already holds what the call wrote.
                        effect.before = "" if effect.before == effect.after else effect.before
                    yield call


def changes_in(git: Git, base: str | None) -> Iterator[Effect]:
    """Yield what the working tree changes since a commit or, without one, what is staged."""
    which: Sequence[str] = [base] if base else ["--cached"]
    fields = iter(
        git.records("diff", "--raw", "-z", "-M", "--no-abbrev", "--no-ext-diff", *which, "--")
    )
    for header in fields:
        _, _, old, new, status = header.split()
        name = next(fields)
        if status[0] in "RC":
            yield Effect(effects.DELETE, str(git.folder / name))
            name = next(fields)
        path = git.folder / name
        is_on_disk = not new.strip("0") and path.is_file() and not path.is_symlink()
        after = path.read_bytes() if is_on_disk and status != "D" else _blob(git, new)
        action = {"A": effects.CREATE, "D": effects.DELETE}.get(status, effects.EDIT)
        yield Effect(action, str(path), effects.text_of(_blob(git, old)), effects.text_of(after))


def _blob(git: Git, name: str) -> bytes:
    """A submodule's commit is no blob, and has no text."""
    return git.attempt("cat-file", "blob", name).stdout if name.strip("0") else b""
