"""The text that people and agents read for `related`."""

from typing import Any

from memlora.display import TYPE_LABELS, count, printable
from memlora.retrieval.frame import framed, inert
from memlora.store.reading import SHORT_ID

_RELATIONS = {
    "target": "Files",
    "discussed": "Edited when this was discussed",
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


def related_text(result: dict[str, Any]) -> str:
    lines = []
    for relation, heading in _RELATIONS.items():
        paths = [file["path"] for file in result["files"] if file["relation"] == relation]
        if paths:
            lines += [f"{heading}:", *(f"  {path}" for path in paths)]
    if result["more_files"]:
        lines.append(f"And {count(result['more_files'], 'more file')}; raise the limit for them.")
    if result["memories"]:
        lines += ["Recorded notes:", framed([_memory_line(m) for m in result["memories"]])]
    return printable("\n".join(lines)) or "No file or memory is related."


def _memory_line(memory: dict[str, Any]) -> str:
    details = [memory["source"], _TIES[memory["tie"]].format(memory["path"])]
    if rival := memory["conflicts_with"]:
        details.append(f"may conflict with [{rival[:SHORT_ID]}]")
    note = f"{TYPE_LABELS[memory['type']]}: {memory['text']} ({'; '.join(details)})"
    return f"- [{memory['id'][:SHORT_ID]}] {inert(note)}"
