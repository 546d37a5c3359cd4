"""Judges whether a value found after a word such as "password" is a secret, or talk about one.

Each test takes a match whose value is in the group `quoted` or `secret`.
"""

import re
from collections.abc import Callable

_REFERENCE = re.compile(
    r"""\$[A-Z_]+[A-Z0-9_]*|\$[a-z_]+|\$?[{(].*|<[^>]*>?|%\w+%|[*x.•]+|\[.*
    |(?:os|process|import|self|this|env|settings|config|secrets|request|req|args|var)\.[A-Za-z_].*
    |[A-Za-z_.]+[(\[](?:[A-Za-z_.]*[)\]]?)|[A-Z][A-Z0-9]*(?:_[A-Z]+)+
    |(?:~|\.{1,2})?(?:/[a-z_.-]+)+/?|[a-z]+://.*""",
    re.VERBOSE,
)
_TECHNICAL_TERM = re.compile(
    r"""(?:argon|sha|aes|rsa|md|base|utf|pbkdf|[hre]s|ed|oauth|uuid|u?int|varchar|blake)
    [-v(]?\d{1,5}(?:[a-z]{0,2}|array|(?:-[a-z]+\d{0,3})+)|\d{1,4}(?:[-+][a-z]*|ms|[smhd]|min)|1password
    |str(?:ing)?|text|bytes|none|null|nil|true|false|required|optional|[bs]crypt|secretstr""",
    re.VERBOSE | re.IGNORECASE,
)
_WORDS = re.compile(r"[A-Za-z]+(?:[-_/.:][A-Za-z]+)*[!?:*]*")
_SENTENCE_GOES_ON = re.compile(r"[ \t]+\w")
_WORD_OR_NUMBER = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}|\d+")
_SEPARATORS = re.compile(r"[-_/.:{}<>=+]")
_STATES = frozenset(
    """absent bad blank correct different empty fine gone hidden incorrect invalid known long
    mandatory missing necessary ok private random right safe secret secure sensitive set short
    strong unique unknown unset valid visible weak wrong case-sensitive plaintext there here
    enough""".split()  # noqa: SIM905
)

Match = re.Match[str]
Test = Callable[[Match], bool]


def _value(match: Match) -> str:
    return match.groupdict().get("quoted") or match["secret"]


def _names_something(value: str) -> bool:
    """A variable, a path or an algorithm tells where or how a secret is kept, not what it is."""
    return bool(_REFERENCE.fullmatch(value) or _TECHNICAL_TERM.fullmatch(value))


def _looks_generated(value: str) -> bool:
    """Tell `a8Kq3vXz91` from `user:42:profile`, `tenant_id` and `15`."""
    pieces = [piece for piece in _SEPARATORS.split(value) if len(piece) >= 4]
    return len(value) >= 8 and any(
        not _WORD_OR_NUMBER.fullmatch(piece) and _is_jumbled(piece) for piece in pieces
    )


def _is_jumbled(piece: str) -> bool:
    in_words = sum(len(word) for word in re.findall(r"[A-Z]?[a-z]{3,}", piece))
    return " " not in piece and (in_words < len(piece) * 0.6 or bool(re.search(r"\d", piece)))


def _ends_sentence(match: Match) -> bool:
    return not _SENTENCE_GOES_ON.match(match.string, match.end())


def is_assigned_password(match: Match) -> bool:
    value = _value(match)
    is_setting = "=" in match["sign"] or match["quoted"] or _ends_sentence(match)
    is_word = _WORDS.fullmatch(value) or (value.isdigit() and len(value) < 4)
    return bool(is_setting or not is_word) and value.lower() not in _STATES and is_literal(match)


def is_told_password(match: Match) -> bool:
    value = _value(match)
    if not is_literal(match):
        return False
    if match["quoted"]:
        return bool(match["verb"]) or match["quote"] != "`" or _looks_generated(value)
    if not _WORDS.fullmatch(value):
        return len(value) >= 4
    # "The password is swordfish." gives it away; "the password is hashed" does not.
    word = value.lower().rstrip("!?:*")
    is_state = word in _STATES or word.endswith(("ed", "ing", "ble", "al", "ly"))
    is_stated = (match["verb"] or "").lower().startswith(("is", "was"))
    is_last = _ends_sentence(match) or word.count("-") >= 2
    return is_stated and is_last and len(word) >= 5 and not is_state


def is_cjk_password(match: Match) -> bool:
    is_stated = is_literal(match) if match["verb"] else is_not_words(match)
    return is_stated and len(_value(match)) >= 4


def is_assigned_credential(match: Match) -> bool:
    value = _value(match)
    if "=" not in match["sign"] and " " in value:
        return False
    shortest = 8 if match["sign"] == "=" or match["quoted"] else 20
    return is_credential(match) or (len(value) >= shortest and is_literal(match))


def is_credential(match: Match) -> bool:
    value = _value(match)
    is_numbered_phrase = len(value) >= 20 and " " not in value and value[-3:].isdigit()
    could_be_a_name = len(value) < 16 and not re.search(r"\d", value)  # such as PostgreSQL
    is_generated = _looks_generated(value) and not could_be_a_name
    return is_literal(match) and (is_generated or is_numbered_phrase)


def is_key(match: Match) -> bool:
    """Most things called a key are no secret, so the value must look the part."""
    return is_literal(match) and _looks_generated(_value(match)) and len(_value(match)) >= 16


def is_vendor_key(match: Match) -> bool:
    return _looks_generated(match["secret"]) or bool(re.search(r"[^\W_]{16}|\d{8}", match[0]))


def is_literal(match: Match) -> bool:
    return not _names_something(_value(match))


def is_not_words(match: Match) -> bool:
    value = _value(match)
    return is_literal(match) and (not _WORDS.fullmatch(value) or _looks_generated(value))


def is_random(match: Match) -> bool:
    """Mixed case with digits and few words: no hash, identifier or path looks like this."""
    value = match["secret"]
    if not all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d")):
        return False
    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}|[0-9a-f]{7,}", value)))
    return in_words < len(value) * 0.5 and len(re.findall(r"[-_/]", value)) < len(value) / 8


def is_bearer_token(match: Match) -> bool:
    return is_not_words(match) and len(_value(match)) >= 8
