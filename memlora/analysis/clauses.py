"""Cutting a statement into clauses, in English, Chinese or Japanese."""

import re

from memlora.analysis.lexicon import is_everyday

_ASIDE = re.compile(r"(?<!\w)[(（](?:(?:e\.g\.|like|such as),? ([^()（）]*)|[^()（）]*)[)）]")
_REASON = re.compile(
    r"\b(?:because|since|bc|cuz|otherwise|or else|or it|or we|so that)\b[^.;]*"
    r"|(?:因为|否则)[^，。；]*",
    re.IGNORECASE,
)
_END = re.compile(
    r"[.;!?:](?:\s|$)|\s[-–—]+\s|[—，。；！？：]|(?<=[ぁ-ん])、|(?<=ので)|(?<=ため)"
    r"|,? (?:but|so|though|as(?= (?:it|the|they|we)\b))\b"
    r"|,? and(?= (?:no|not|never|always|do not|don'?t|it|its|we|i|they|that|the|\S+ stays)\b)"
    r"| (?=it (?:\w+s|will|would)\b|it'?s\b|that'?s\b)",
    re.IGNORECASE,
)
_STAR = re.compile(r"`?\b(select|import|export) \*`?", re.IGNORECASE)
_FIRST_WORD = re.compile(r"(?:^|(?<=[.!?:] ))[A-Z][a-z]+\b(?![.-]?\w)")
_LIST_END = re.compile(r"(?:\S+ ){0,3}(?:or|nor|and) \S+(?: \S+){0,5}$")
_OWN_CLAUSE = re.compile(r"\b(?:no|not|never|use|it|we|i|they|is|are|only)\b|n['’]?t\b", re.I)


def without_sentence_case(text: str) -> str:
    """Lower the first word of each sentence, so that a capital that remains marks a name."""
    return _FIRST_WORD.sub(lambda w: w[0].lower() if is_everyday(w[0].lower()) else w[0], text)


def clauses(text: str) -> list[str]:
    """Return the clauses that say what holds, less reasons and asides. A list stays together."""
    text = _ASIDE.sub(
        lambda aside: f" or {aside[1]} " if aside[1] else " ", without_sentence_case(text)
    )
    text = _REASON.sub("", text.replace("’", "'").replace("**", ""))
    text = (
        _STAR.sub(r"\1 star", text)
        .replace(" !! ", " force unwrap ")
        .replace("`!!`", "force unwrap")
    )
    found = [part for sentence in _END.split(text) for part in _between_commas(sentence)]
    return [clause.strip() for clause in found if clause.strip()]


def _between_commas(sentence: str) -> list[str]:
    parts: list[str] = []
    in_list = False
    for part in reversed(sentence.split(", ")):
        if in_list:
            parts[-1] = f"{part} or {parts[-1]}"
        else:
            parts.append(part)
        is_item = len(part.split()) <= 3 if in_list else bool(_LIST_END.match(part))
        in_list = is_item and not _OWN_CLAUSE.search(part)
    return parts[::-1]
