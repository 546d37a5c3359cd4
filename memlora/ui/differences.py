"""Where two wordings differ, so that a pair can be settled at a glance."""

import re
from difflib import SequenceMatcher

# Below this share of common words, nearly everything would be marked.
MIN_LIKENESS = 0.5

Run = tuple[str, bool]  # some text, and whether the other wording lacks it

_TOKENS = re.compile(r"[^\W\u2e80-\U0010ffff]+\s*|\S\s*|\s+")  # In CJK, each character.


def differences(one: str, other: str) -> tuple[list[Run], list[Run]]:
    """Return each text, whole, in runs."""
    first, second = _TOKENS.findall(one), _TOKENS.findall(other)
    folded = ([token.strip().casefold() for token in tokens] for tokens in (first, second))
    matcher = SequenceMatcher(None, next(folded), next(folded), autojunk=False)
    if matcher.ratio() < MIN_LIKENESS:
        return [(one, False)], [(other, False)]
    steps = matcher.get_opcodes()
    return (
        [run for tag, start, end, _, _ in steps for run in _runs(first[start:end], tag)],
        [run for tag, _, _, start, end in steps for run in _runs(second[start:end], tag)],
    )


def _runs(tokens: list[str], tag: str) -> list[Run]:
    text = "".join(tokens)
    words = text.rstrip()
    return [run for run in ((words, tag != "equal"), (text[len(words) :], False)) if run[0]]
