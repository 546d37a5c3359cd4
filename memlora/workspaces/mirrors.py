"""Readable copies of the sealed entries under `.awbs/authority/`. Nothing is decided from them.

An entry appends to the `.jsonl` files and writes a few small files of its own, so mirroring costs
the same however long the ledger is.
"""

from collections import defaultdict
from pathlib import Path

from memlora.workspaces.repository import Repository
from memlora.workspaces.rules.chain import Link
from memlora.workspaces.storage import one_line, pretty, write_under

_FOLDER = "authority"


def extend(repository: Repository, link: Link) -> None:
    folder = repository.generated(_FOLDER)
    for name, content in _contents_for(link).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with open(folder / name, "ab") as file:
            file.write(content)


def mismatches(repository: Repository, links: list[Link]) -> list[str]:
    """Return the mirrors that are edited, missing or made up, as paths from the project's root."""
    wrong = _wrong(repository.state / _FOLDER, _expected(links))
    return _from_root(repository, wrong)


def repair(repository: Repository, links: list[Link]) -> list[str]:
    folder, expected = repository.generated(_FOLDER), _expected(links)
    wrong = _wrong(folder, expected)
    for name in wrong:
        (folder / name).unlink(missing_ok=True)
        if name in expected:
            write_under(folder, name, expected[name])
    return _from_root(repository, wrong)


def _contents_for(link: Link) -> dict[str, bytes]:
    entry = link.entry
    event = {name: value for name, value in entry.items() if name not in ("contract", "changes")}
    receipt = pretty({**event, "ledgerCommit": link.oid, "trustedTree": link.tree})
    contents = {"ledger.mirror.jsonl": one_line(entry)}
    if entry["kind"] in ("view", "revoke"):
        status = "active" if entry["kind"] == "view" else "revoked"
        contents["catalog.mirror.jsonl"] = one_line({"viewId": entry["viewId"], "status": status})
        contents["view-events.jsonl"] = one_line(event)
    else:
        contents["ledger-events.jsonl"] = one_line(event)
    if entry["kind"] == "view":
        contents[f"views/{entry['viewId']}/mirror.json"] = pretty(entry["contract"])
        contents[f"views/{entry['viewId']}/receipt.json"] = receipt
    if entry["kind"] == "apply":
        contents[f"receipts/{entry['changesetId']}.json"] = receipt
    return contents


def _expected(links: list[Link]) -> dict[str, bytes]:
    pieces = defaultdict(list)
    for link in links:
        for name, content in _contents_for(link).items():
            pieces[name].append(content)
    return {name: b"".join(contents) for name, contents in pieces.items()}


def _wrong(folder: Path, expected: dict[str, bytes]) -> list[str]:
    mirrored = (path for name in ("views", "receipts") for path in (folder / name).rglob("*.json"))
    made_up = {path.relative_to(folder).as_posix() for path in mirrored} - expected.keys()
    edited = {
        name
        for name, content in expected.items()
        if not (folder / name).is_file() or (folder / name).read_bytes() != content
    }
    return sorted(made_up | edited)


def _from_root(repository: Repository, names: list[str]) -> list[str]:
    return [f"{repository.state.name}/{_FOLDER}/{name}" for name in names]
