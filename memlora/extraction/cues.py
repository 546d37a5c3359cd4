"""Wordings that are plain enough to need no model."""

import re

from memlora import kinds

_FILLER = r"(?:(?:ok(?:ay)?|also|and|but|so|oh|btw|fyi|please|actually|no|yes)[,:]? ){0,3}"
_RULE = re.compile(
    _FILLER + r"(?:(?:hard |new |one |house )?rule: |(?:we |you )?(?:must |should )?"
    r"(?:never(?! ?mind| (?:seen|heard|said|got|saw|had|was|knew|\w+ed)\b)|always(?! \w+s\b)"
    r"|do not ever|don'?t ever) \S+ \S)"
    r"|(?:do not|don'?t) (?:use|add|import) .{1,80} in this (?:project|repo|codebase)",
    re.IGNORECASE,
)
_DECISION = re.compile(
    _FILLER + r"(?:decision: |we(?:'ve| have)? (?:decided|agreed|chosen?|settled on) \S+ \S)",
    re.IGNORECASE,
)
_DEAD_END = re.compile(
    _FILLER + r"we(?:'ve| have)? (?:already )?tried .{1,200}"
    r"\b(?:failed|broke|did(?:n'?t| not) work|gave up|abandoned|reverted|too slow)",
    re.IGNORECASE,
)
_QUESTION = re.compile(r"[?？][\"'”)*_]{0,3}$|(?:吗|ですか|ますか|でしょうか)。?$")
_ECHO = re.compile(
    r"\[[0-9a-f]{6,12}\]|memlora|(?:recorded|project|stored|saved|my) (?:notes?|memor(?:y|ies))\b"
    r"|(?:according to|per|from) (?:the )?(?:notes|memory)\b|项目记忆|记录的笔记|プロジェクトメモリ",
    re.IGNORECASE,
)


def plain_type(sentence: str) -> str | None:
    """Return the type of a rule, decision or dead end that a user states in so many words."""
    if _DEAD_END.match(sentence):
        return kinds.DEAD_END
    if _RULE.match(sentence):
        return kinds.HARD
    return kinds.DECISION if _DECISION.match(sentence) else None


def is_question(sentence: str) -> bool:
    return _QUESTION.search(sentence[-8:]) is not None


def cites_memory(text: str) -> bool:
    """Tell whether the assistant is repeating notes that were injected."""
    return _ECHO.search(text) is not None
