"""The text that people and agents read for `skeleton`."""

from typing import Any

from memlora.display import count, printable


def skeleton_text(entries: list[dict[str, Any]]) -> str:
    lines = []
    for entry in entries:
        lines.append(f"{entry['path']} ({count(entry['lines'], 'line')})")
        lines += _symbol_lines(entry["symbols"])
        if entry["more_symbols"]:
            lines.append(f"  and {entry['more_symbols']} more")
    return printable("\n".join(lines)) or "No file matches."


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
