"""Summaries of paths, one JSON object a line. People and other tools write them; we never do."""

import json
from pathlib import Path

from memlora.errors import MemloraError
from memlora.files import write_atomically
from memlora.workspaces.git import trees
from memlora.workspaces.keyholder import perform
from memlora.workspaces.repository import Repository
from memlora.workspaces.rules.files import SUBMODULE, folders_of
from memlora.workspaces.rules.paths import normalise
from memlora.workspaces.storage import Json, now, one_line, sha256

MAX_SUMMARY_CHARS = 100_000


def summaries_file(repository: Repository) -> Path:
    return repository.state / "summaries" / "files.jsonl"


def read_summaries(repository: Repository) -> dict[str, Json]:
    """Return the summaries by path, in order. Of two lines for one path, the later counts."""
    file = summaries_file(repository)
    lines = file.read_bytes().splitlines() if file.exists() else []
    found: dict[str, Json] = {}
    for number, line in enumerate(lines, start=1):
        try:
            if text := line.decode("utf-8-sig").strip():
                summary = _parse(text)
                found[summary["path"]] = summary
        except (ValueError, MemloraError) as error:
            raise MemloraError(f"Fix or remove line {number} of {file}: {error}") from error
    return dict(sorted(found.items()))


def set_summary(repository: Repository, typed_path: str, text: str) -> Json:
    path = normalise(typed_path)
    if not text.strip() or len(text) > MAX_SUMMARY_CHARS:
        raise MemloraError(f"Give a summary of 1 to {MAX_SUMMARY_CHARS:,} characters.")
    commit = perform(repository, "head")["currentTrustedCommit"]
    kind, digest = _describe(repository, commit, path)
    summary = {
        "schemaVersion": 1,
        "path": path,
        "kind": kind,
        "sha256": digest,
        "commit": commit,
        "summary": text.strip(),
        "updatedAt": now(),
    }
    file = summaries_file(repository)
    with repository.locked():
        summaries = read_summaries(repository) | {path: summary}
        write_atomically(file, b"".join(one_line(summaries[name]) for name in sorted(summaries)))
    return summary


def _parse(line: str) -> Json:
    value = json.loads(line)
    if not isinstance(value, dict) or not all(
        isinstance(value.get(name), str) for name in ("path", "summary")
    ):
        raise ValueError('it needs a "path" and a "summary".')
    return {"sha256": None, "updatedAt": None, **value, "path": normalise(value["path"])}


def _describe(repository: Repository, commit: str, path: str) -> tuple[str, str | None]:
    files = trees.list_tree(repository.git, commit)
    if path in files and files[path].mode != SUBMODULE:
        [content] = trees.read_blobs(repository.git, [files[path].oid])
        return "file", sha256(content)
    return "directory" if path in files or path in folders_of(files) else "unknown", None
