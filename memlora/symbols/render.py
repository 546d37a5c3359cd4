"""The text that people and agents read for `skeleton` and `related`."""

from typing import Any

from memlora.cli.output import TYPE_LABELS, count, printable
from memlora.store.reading import SHORT_ID

_RELATIONS = {
    "target": "Files",
    "imported_by": "Imported by",
    "used_by": "Used by",
    "imports": "Imports",
    "uses": "Uses",
}
_TIES = {
    "path": "names the path of {}",
    "symbol": "names a symbol of {}",
    "edit": "said as {} was edited",
    "topic": "on the same topic",
}


def skeleton_text(entries: list[dict[str, Any]]) -> str:
    lines = []
    for entry in entries:
        lines.append(f"{entry['path']} ({count(entry['lines'], 'line')})")
        lines += _symbol_lines(entry["symbols"])
        if entry["more_symbols"]:
            lines.append(f"  and {entry['more_symbols']} more")
    return printable("\n".join(lines)) or "No file matches."


def related_text(result: dict[str, Any]) -> str:
    lines = []
    for relation, heading in _RELATIONS.items():
        paths = [file["path"] for file in result["files"] if file["relation"] == relation]
        if paths:
            lines += [f"{heading}:", *(f"  {path}" for path in paths)]
    if result["more_files"]:
        lines.append(f"And {count(result['more_files'], 'more file')}; raise the limit for them.")
    if result["memories"]:
        lines += ["Recorded notes:", *map(_memory_line, result["memories"])]
    return printable("\n".join(lines)) or "No file or memory is related."


def _symbol_lines(symbols: list[dict[str, Any]]) -> list[str]:
    """Indent a member under its class, or name the class if that is not shown around it."""
    lines = []
    around: list[dict[str, Any]] = []
    for symbol in symbols:
        first, last, parent = symbol["line"], symbol["end_line"], symbol["parent"]
        around = [o for o in around if last <= o["end_line"] and (parent or o["line"] < first)]
        span = str(first) if first == last else f"{first}-{last}"
        is_placed = (
            not parent or parent in symbol["signature"] or parent in [o["name"] for o in around]
        )
        owner = "" if is_placed else f"  (in {parent})"
        lines.append(f"  {span:<9} {'  ' * len(around)}{symbol['signature']}{owner}")
        around.append(symbol)
    return lines


def _memory_line(memory: dict[str, Any]) -> str:
    tie = _TIES[memory["tie"]].format(memory["path"])
    details = f"{memory['authority']}, {memory['said_at'][:10]}; {tie}"
    text = " ".join(memory["text"].split())
    return f"  [{memory['id'][:SHORT_ID]}] {TYPE_LABELS[memory['type']]}: {text} ({details})"
