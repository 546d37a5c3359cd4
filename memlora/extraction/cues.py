"""Wordings that are plain enough to need no model."""

import re

from memlora import kinds

_FILLER = r"(?:(?:ok(?:ay)?|also|and|but|so|oh|btw|fyi|please|pls|actually|no|yes|just)[,:]? ){0,3}"
_RULE = re.compile(
    _FILLER + r"(?:(?:hard |new |one |house )?rule: |(?:we |you )?(?:must |should )?"
    r"(?:never(?! ?mind| (?:seen|heard|said|got|saw|had|was|knew|\w+[^e]ed)\b)"
    r"|always(?! \w+[^s]s\b)|do not ever|don'?t ever) \S+ \S"
    r"|(?:do not|don'?t) (?:use|add|import) .{1,80} in this (?:project|repo|codebase))",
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
_QUESTION = re.compile(r"[?？][\"'”)*_]{0,3}$|(?:吗|ですか|ますか|ましょうか|でしょうか)。?$")
_POLITE = re.compile(_FILLER + r"(?:can|could|would|will) (?:you|we) ", re.IGNORECASE)
_WONDERS = re.compile(
    _FILLER + r"(?:wh(?:at|y|ich|ere|o)|how|is|are|does|did|explain|remind|tell|show|summari[sz]e)"
    r"(?:'?s)?\b",
    re.IGNORECASE,
)
_ECHO = re.compile(
    r"""\[[0-9a-f]{6,12}\]
      | \b(?:recorded|project(?:'s)?|stored|saved|memlora(?:'s)?)\ (?:notes?|memor(?:y|ies))\b
      | \b(?:according\ to|per|from)\ (?:the\ |my\ )?(?:notes|memlora) | \bmemlora\ (?:says|has)
      | \b(?:according\ to|per)\ (?:the\ |my\ )?memory | \b(?:the|my)\ notes\ say
      | 项目记忆 | 记录的笔记 | プロジェクトメモリ | 記録されたメモ""",
    re.VERBOSE,
)
_REMEMBER = re.compile(
    _FILLER + r"(?:(?:remember|note|memori[sz]e)(?: this| that| these)?"
    r"(?: for (?:the future|later|next time))?:|remember(?: that|,) |for the record[:,]"
    r"|请?记住[:：，]|(?:覚えて(?:おいて)?(?:ください)?)[:：、])",
    re.IGNORECASE,
)
_FORGET = re.compile(
    _FILLER + r"(?:(?:that|this)(?:'?s| is| was) (?:wrong|outdated|incorrect)[,;:]? )?(?:please )?"
    r"(?:forget|disregard|scratch|unlearn|(?:ignore|drop|strike)(?= what i| (?:that|the|my) note))"
    r"(?: about| what i (?:said|told you) about| (?:that|the|my) note (?:about|on))?"
    r" (?!(?:it|that|this|everything|all|to|file|dir)\b)(?:the |my )?(?P<topic>[^,;]{2,120})"
    r"|(?P<earlier>[^,;]{3,120}) (?:is|was) (?:wrong|a mistake)[,;] (?:please )?forget (?:it|that)"
    r"|(?:.{0,12}，)?请?(?:忘掉|忘了|忘记)(?P<chinese>[^，。吧]{2,60})"
    r"|(?:.{0,12}、)?(?P<japanese>[^、。]{2,60}?)(?:のこと|の件|の話)?[はを](?:間違い.{0,6}、)?忘れて",
    re.IGNORECASE,
)
_VAGUE_ENDING = re.compile(r" (?:thing|idea|rule|instruction|stuff|business)$")
_PASSING = re.compile(r"\bfor (?:now|the moment|a (?:sec|minute|moment))|\btoday\b", re.IGNORECASE)


def plain_type(sentence: str) -> str | None:
    """Return the type of a rule, decision or dead end that a user states in so many words."""
    if _DEAD_END.match(sentence):
        return kinds.DEAD_END
    if _RULE.match(sentence):
        return kinds.HARD
    return kinds.DECISION if _DECISION.match(sentence) else None


def is_question(sentence: str) -> bool:
    return _QUESTION.search(sentence[-8:]) is not None


def is_request(sentence: str) -> bool:
    """Tell an order, or a polite "can you ...?", from a question about how things are."""
    return _POLITE.match(sentence) is not None or not (
        is_question(sentence) or _WONDERS.match(sentence)
    )


def cites_memory(text: str) -> bool:
    """Tell whether the assistant is repeating notes that were injected."""
    return _ECHO.search(text.lower()) is not None


def to_remember(sentence: str) -> str | None:
    """Return what follows "remember this:", which is empty where a list follows."""
    order = _REMEMBER.match(sentence)
    return sentence[order.end() :].strip() if order else None


def to_forget(sentence: str) -> str | None:
    """Return what the user asks to have forgotten. Putting a task aside is not that."""
    order = _FORGET.match(sentence)
    if order is None or order.lastgroup is None or _PASSING.search(sentence):
        return None
    return _VAGUE_ENDING.sub("", order[order.lastgroup].rstrip(".!。 "))
