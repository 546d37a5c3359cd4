"""`.memlora/rules.toml`: a team's rules, committed like code. It may be a stranger's."""

import json
import re
import sqlite3
import tomllib
from collections.abc import Sequence
from pathlib import Path

import tomlkit

from memlora import kinds
from memlora.actions import explicit
from memlora.actions.entries import Entry, EntryError, checked_list
from memlora.errors import MemloraError
from memlora.files import write_atomically
from memlora.guard.decision import TEAM_FILE
from memlora.store.reading import SHORT_ID, as_json

NAME = TEAM_FILE
MAX_BYTES = 1_000_000
FORMAT = 1

_HEADER = f"""\
# The team's rules. memlora gives them to every clone's agents, and `memlora check` enforces them.
format = {FORMAT}
"""
_FIELDS = ("text", "type", "standing", "paths", "topics", "checks")
_RULE = re.compile(r"[ \t]*\[\[ *rule *\]\]")


def parse(text: str) -> list[tuple[int, Entry]]:
    """Return each rule after the number of its line."""
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise MemloraError(f"Cannot parse {NAME}: {error}. Fix it.") from error
    if document.get("format", FORMAT) != FORMAT:
        raise MemloraError(f"A later version of memlora wrote {NAME}. Upgrade memlora.")
    lines = [at for at, line in enumerate(text.split("\n"), 1) if _RULE.match(line)]
    rules = document.get("rule", [])
    if (
        document.keys() - {"format", "rule"}
        or not isinstance(rules, list)
        or len(rules) != len(lines)
    ):
        raise MemloraError(f"{NAME}, line 1: each rule must stand under a line `[[rule]]`.")
    try:
        entries = checked_list(rules)
        for number, entry in enumerate(entries, 1):
            _check(number, entry)
    except EntryError as error:
        raise MemloraError(
            f"{NAME}, line {lines[error.number - 1]}: {error.fault.rstrip('.')}."
        ) from error
    return list(zip(lines, entries, strict=True))


def _check(number: int, entry: Entry) -> None:
    if not entry.model_fields_set <= set(_FIELDS):
        raise EntryError(number, f"a rule has only the fields {', '.join(_FIELDS)}")
    try:
        entry.text = explicit.clean(entry.text or "")
    except MemloraError as error:
        raise EntryError(number, f"`text`: {error}") from error


def share(root: str, memories: Sequence[tuple[sqlite3.Row, list[str]]]) -> Path:
    """Add the memories, or update the rules that have their earlier words. All else stays."""
    path = Path(root, NAME)
    if not path.resolve().is_relative_to(Path(root).resolve()):
        raise MemloraError(f"{NAME} is a link that leads out of the project. Remove it.")
    text = path.read_text(encoding="utf-8-sig") if path.exists() else _HEADER
    places = {entry.text: at for at, (_, entry) in enumerate(parse(text))}
    document = tomlkit.parse(text)
    rules = document.setdefault("rule", tomlkit.aot())
    for memory, earlier in memories:
        if known := [places[words] for words in (memory["text"], *earlier) if words in places]:
            rules[known[0]] = _table(memory)
        else:
            places[memory["text"]] = len(rules)
            rules.append(_table(memory))
    write_atomically(path, tomlkit.dumps(document).encode())
    return path


def _table(memory: sqlite3.Row) -> object:
    name = memory["id"][:SHORT_ID]
    if (memory["status"], memory["trust"]) != (kinds.CURRENT, kinds.CONFIRMED):
        raise MemloraError(f"{name} is not confirmed. Run `memlora confirm {name}` first.")
    if memory["scope"] != kinds.PROJECT:
        raise MemloraError(f"The scope of {name} is {memory['scope']}, so it is not the team's.")
    fields = as_json(memory)
    table = tomlkit.table()
    table.update({field: fields[field] for field in _FIELDS[:-1] if fields[field] != []})
    checks: list[dict[str, object]] = json.loads(memory["checks"])
    table["checks"] = [{key: each for key, each in check.items() if each != []} for check in checks]
    return table
