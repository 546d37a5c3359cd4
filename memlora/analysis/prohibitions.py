"""The ways in which a clause says no, in English, Chinese and Japanese."""

import re
from typing import NamedTuple


def cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_NEGATION = cue(
    r"\b(?:under no circumstances|never|no (?:more|longer)|no ?one|nobody|nothing|none of"
    r"|we.?re not \w+ing|(?:do|does|must|should|shall|may|can|will|is|are) ?not"
    r"(?! (?:allowed|permitted|ok)\W*$)|(?:do|does|must|should|ca|wo)n'?t|avoid|stop"
    r"|(?:forbidden|illegal|not allowed) to|(?:hands|stay) (?:off|out of|away from)"
    r"|no(?! (?:matter|exceptions?$))|zero)\b(?![-_./])"
    r"|不[能准许得要可允用会]|禁止|严禁|禁用|(?<![特区分级类识告性])别|勿|不(?=[存写进放传打改动碰删])"
)
_VERDICT = cue(
    r"\b(?:is|are|stays?|remains?|'s|'re) (?:\w+ )?(?:banned|forbidden|prohibited|illegal|a bug"
    r"|not (?:allowed|permitted|acceptable|ok|an option)|a no(?:pe|-go|-no| go)?\b|out\b(?! of)"
    r"|off$|disabled|(off[ -]limits|frozen|untouchable)|(read[ -]only|immutable))"
    r"|\bha(?:s|ve) no (?:place|business)|不行$"
    r"|は?(?:厳禁|禁止(?=です|と|$)|不可|(?<![A-Za-z])(?-i:NG)\b|ダメ|だめ)"
    r"|ないで|ないこと|ない$|ません|てはいけ|てはなら"
)
_KEEP_OUT = cue(r"\b(?:keep|leave|stays?) (.*?)\b(?:out of|away from|(alone|untouched))")
_EXCEPTION = cue(
    r"\b(?:unless|except|without|other than|apart from|(?<!any )(?<!an )(?<!to )outside)\b"
)
_CJK_EXCEPTION = cue(r"除了?(.{1,30}?)[以之]?外|([^はをがで]{1,30})以外")
_CONTRAST = cue(r"(?:^|(?<=, ))not\b(?! even)|\b(?:instead of|rather than)\b")
_LEAD_IN = cue(r"^.*\b(?:that|says?|said|rule|please|we|you|i|it is|it's)\b")
_EVERYWHERE = cue(
    r"\b(?:anywhere in (?:the|this|our)|in (?:this|our)) \w+$|\bat all\b|\bby hand\b"
    r"|\b(?:at runtime|in place|in committed code)\b"
)
_LEAVING = cue(r"\bleaves? (?:the|our|my|their) (?:\S+'s )?(?!service|layer)\w+")
_ANY_TYPE = cue(r"`any`|\bany(?= *$| in\b)")


class Prohibition(NamedTuple):
    subject: str
    action: str  # what is denied of the subject
    exception: str


def may_prohibit(text: str) -> bool:
    text = text.replace("’", "'").rstrip("。.")
    return any(found.search(text) for found in (_NEGATION, _VERDICT, _KEEP_OUT, _CONTRAST))


def prohibition(clause: str) -> Prohibition | None:
    clause, exception = [*_EXCEPTION.split(_EVERYWHERE.sub(" ", clause), maxsplit=1), ""][:2]
    if aside := _CJK_EXCEPTION.search(clause):
        clause, exception = clause.replace(aside[0], " "), aside[1] or aside[2]
    if found := _KEEP_OUT.search(clause):
        action = "touch" if found[2] else f"in {clause[found.end() :]}"
        return Prohibition(f"{clause[: found.start()]} {found[1]}", action, exception)
    if found := _VERDICT.search(clause):
        action = "touch" if found[1] else "change" if found[2] else clause[found.end() :]
        return Prohibition(clause[: found.start()], action, exception)
    if found := _NEGATION.search(clause):
        action = _LEAVING.sub("send", _ANY_TYPE.sub("any type", clause[found.end() :]))
        if found[0].lower().startswith(("hands", "stay")):
            action = f"touch {action}"
        elif found[0].lower() in ("no", "zero"):
            action = f"use {action}"
        return Prohibition(_LEAD_IN.sub("", clause[: found.start()]), action, exception)
    if found := _CONTRAST.search(clause):
        return Prohibition("", f"use {clause[found.end() :]}", exception)
    return None
