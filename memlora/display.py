"""Words and users' text as people see them, in a terminal, on the page or in a reply."""

from memlora import kinds

TYPE_LABELS = {
    kinds.HARD: "rule",
    kinds.DEAD_END: "dead end",
    kinds.DECISION: "decision",
    kinds.SOFT: "preference",
}
_CONTROLS = [*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F)]
_HARMLESS = dict.fromkeys([*_CONTROLS, *range(0x2066, 0x206A)], "\ufffd")


def printable(text: str) -> str:
    """Disarm escape sequences and direction overrides, which would act on the terminal."""
    return text.translate(_HARMLESS)


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"
