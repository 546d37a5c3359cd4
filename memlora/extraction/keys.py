"""The canonical key of a convention, config value or schema choice.

A key names what is set and leaves out the value, so "the upload timeout is 30s" and "bump upload
timeout to 2 minutes" share one. It holds every other word of the clause: a key that siblings
shared would hide one of them.
"""

import re

from memlora.words import stem, terms

MAX_KEY_TERMS = 6

_REASON = re.compile(r"\b(?:because|since|so that)\b| [—–-] |[,;] so |[。；]|因为", re.IGNORECASE)
_UNIT = (
    r"%|ms|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|weeks?|months?"
    r"|years?|[kmgt]i?b|k|px|rem|秒|分钟|分|小时|時間|天|日"
)
_NUMBER = rf"(?<![a-z\d._-])\d[\d,.]{{0,20}}(?: ?(?:{_UNIT}))?(?![a-z\d_-])"
_STYLE = r"\b(?:snake|camel|pascal|kebab)[ _-]?case\b"
_LITERAL = rf"{_NUMBER}|{_STYLE}|\b(?:true|false|uuid ?(?:v\d)?s?|ulids?|bigint|bigserial)\b"
_VALUE = re.compile(_LITERAL, re.IGNORECASE)
_FORMER_VALUE = re.compile(
    rf"\b(?:from|was|not|instead of|rather than) `?(?:{_LITERAL})", re.IGNORECASE
)
_ASSIGNMENT = re.compile(r"(?<![\w.-])([A-Za-z][\w.-]{2,60}) ?= ?[^\s=]+")
_NEGATION = re.compile(r"\b(?:no|not|never|avoid|tried)\b|n['’]t\b|不|禁止|ない", re.IGNORECASE)
_CJK_FILLER = re.compile(
    r"设置为|设为|改为|改成|调整为|调到|现在|に変更|にする|にします|です|[的是为はをの]"
)
_FILLER = frozenset(
    map(
        stem,
        """actually always back bump change decided down drop go increase keep lets lower make must
        raise reduce set shall stay switch update use value""".split(),  # noqa: SIM905
    )
)


def decision_key(text: str) -> str | None:
    """Return the key of a sentence that gives one setting one value, else None."""
    clause = _FORMER_VALUE.sub(" ", _REASON.split(text, maxsplit=1)[0])
    if _NEGATION.search(clause):
        return None
    subject, values = _ASSIGNMENT.subn(r"\1", clause)
    subject, literals = _VALUE.subn(" ", subject)
    names = set(terms(_CJK_FILLER.sub(" ", subject))) - _FILLER
    if values + literals != 1 or not 0 < len(names) <= MAX_KEY_TERMS:
        return None
    return ".".join(sorted(names))
