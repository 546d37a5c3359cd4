"""Judges whether a value found after a word such as "password" is a secret, or talk about one.

Each test takes a match whose value is in the group `quoted` or `secret`.
"""

import re
from collections.abc import Callable

from memlora.text.rarity import rarity
from memlora.text.words import stem

_REFERENCE = re.compile(
    r"""\$[A-Z_]+[A-Z0-9_]*|\$[a-z_]+|\$[{(].*|\{.*|\([A-Za-z_.,]*\)?|\(.*\)|<[^>]*>?|%\w+%|[*x.•]+|\[.*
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
_ALGORITHM = re.compile(
    r"(?i)(?:sha|aes|rsa|argon|pbkdf|base|utf|oauth|crypt|chacha|fido|secp|rfc|iso|cve|cwe)-?\d"
)
# What has letters and digits, and is at home in a sentence about passwords or tokens.
_ORDINARY = re.compile(
    r"""(?:[ehr]s|ed|x)\d{3,5}|[a-z]+(?-i:V|[_-]v)\d+[a-z]*
    |[a-z]{1,10}-\d+|.*\.[a-z]{1,5}|[\w.-]*(?:/[\w.@-]*)+|[\w.-]+@[\d.]+|v?[\d.+_-]+[a-z]{0,9}
    |(?-i:[A-Z]+(?:_[A-Z]+\d*)+)|\d{4}-\d\d-\d\d.*|[a-z]+(?:[-_.](?:[a-z]+\d?|\d+)){2,}|.*\.\d+|\d+(?:-[a-z]+)+""",
    re.VERBOSE | re.IGNORECASE,
)
# A name that ends in one of these says something about a secret, and holds none.
_ABOUT_A_SECRET = re.compile(
    r"(?i)(?:ids?|name|file|path|dir|ur[il]|arn|ref|type|kind|header|field|prefix|version|hash(?:er)?"
    r"|alg(?:o|orithm)?|method|regex|pattern|ttl|at|address|model|table|host|endpoint|commit|sha)$"
)
_KEY_OF_DATA = re.compile(
    r"(?i)(?:primary|foreign|unique|sort|partition|composite|cache|idempotency|routing|shard|lookup"
    r"|object|row|index|map|dedup|storage|translation|public)[ _-]?$"
)
_OF_A_COMMIT = re.compile(r"(?i)\b(?:commits?|sha|hash|digest|in|since|revert|id)\W{1,3}$")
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
_OF_AN_OPTION = frozenset(("flag", "option", "argument", "with", "then", "instead", "password"))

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


def _is_spelled(value: str) -> bool:
    """Tell a long identifier from a random run by the real words in it."""
    real = [word for word in _real_words(value) if len(word) > 3]
    return len(real) > 1 and sum(map(len, real)) >= len(value[:200]) * 0.25


def _real_words(value: str) -> list[str]:
    found = re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]{4,}(?![a-z])", value[:200])
    return [word for word in found if len(word) > 2 and rarity(stem(word.lower())) < 1]


def _before(match: Match) -> str:
    return match.string[max(match.start() - 16, 0) : match.start()]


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
    value = _value(match)
    if len(value) < 16 or _KEY_OF_DATA.search(_before(match)) or _is_spelled(value):
        return False
    return is_literal(match) and _looks_generated(value)


def is_password_like(match: Match) -> bool:
    """For a value that nothing but its looks and a nearby word give away: `Zebra78lamp`."""
    value = _value(match)
    if len(value) < 7 or " " in value or re.fullmatch(r"[0-9a-f-]+", value):
        return False
    has_digits = re.search(r"\d\D{0,64}\d|\d[!#$%*@^]", value)
    # With one digit or none, only the lack of words tells it from a name such as Web3Auth.
    turns = len(re.findall(r"(?=[a-z][A-Z]|\d[A-Za-z]|[A-Z]{2}[a-z])", value))
    is_wordless = len("".join(_real_words(value))) < len(value) * 0.4
    is_jumbled = value.isalnum() and turns > 1 and is_wordless
    if not re.search(r"[A-Za-z]{2}", value) or not (has_digits or is_jumbled):
        return False
    return is_literal(match) and not (_ORDINARY.fullmatch(value[:200]) or _ALGORITHM.search(value))


def is_token_like(match: Match) -> bool:
    value = _value(match)
    if len(value) < 16 or not re.fullmatch(r"[\w+/=.~-]+", value) or _is_spelled(value):
        return False
    if re.fullmatch(r"[0-9a-f-]+", value):
        return bool(re.search("[a-f]", value)) and not _OF_A_COMMIT.search(_before(match))
    has_long_run = re.search(r"[A-Za-z0-9]{12}", value) and not _ALGORITHM.search(value)
    return bool(has_long_run) and is_literal(match) and _looks_generated(value)


def is_lone_password(match: Match) -> bool:
    """For a value in the next cell or line, where the next of a list of names may stand too."""
    value = _value(match)
    if is_password_like(match) or is_token_like(match):
        return True
    is_announced = re.search(r"value\W{1,4}\w|```|\| *\n", match[0]) and _ends_sentence(match)
    return bool(is_announced) and is_literal(match) and bool(re.fullmatch(r"\w[^\s|]{5,}", value))


def is_named_variant(match: Match) -> bool:
    if _ABOUT_A_SECRET.search(match["ending"]):
        return False
    return is_password_like(match) or is_token_like(match)


def is_pin(match: Match) -> bool:
    is_stated = match["sign"] or (match["verb"] or "").lower().startswith(("is", "was"))
    return bool(is_stated and re.fullmatch(r"\d{4,8}", _value(match)))


def is_option_value(match: Match) -> bool:
    is_phrase = _value(match).count("-") >= 3 and is_literal(match)
    return is_phrase or is_not_words(match)


def is_argument(match: Match) -> bool:
    """`-p` also names a port, and in prose the next word is no argument."""
    value = _value(match)
    is_port = re.fullmatch(r"\d{2,5}(?::\d{2,5})?", value)
    return is_literal(match) and not is_port and len(value) > 3 and value not in _OF_AN_OPTION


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
    is_unbroken = len(re.findall(r"[-_/]", value)) < len(value) / 8
    return in_words < len(value) * 0.5 and is_unbroken and not _is_spelled(value)


def is_bearer_token(match: Match) -> bool:
    return is_not_words(match) and len(_value(match)) >= 8
