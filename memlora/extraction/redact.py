"""Removes secrets from text before it is stored.

Every pattern is linear: a run is entered only at its start, or is bounded. Each is tried only when
one of its cues is in the text, which keeps clean prose cheap.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

REDACTED = "[REDACTED]"

_PRIVATE_TAG = re.compile(r"<(/?)private\s{0,8}>", re.IGNORECASE)

_KEY_BLOCK = (
    r"(?s)(?P<secret>-----BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY.*?(?:-----END [A-Z0-9 ]{0,60}-----|\Z))"
)
_VENDOR_PREFIXES = {
    "sk- sk_ rk_ pk_live_ whsec_": r"(?:sk-|[sr]k_|pk_live_|whsec_)[\w-]{16,}",
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_": r"(?:gh[pousr]_|github_pat_)\w{16,}",
    "glpat- gldt- glrt- pypi- xox xapp-": r"(?:gl(?:pat|dt|rt)-|pypi-|xox[a-z]-|xapp-)[\w-]{10,}",
    "akia asia ltai": r"(?:AKIA|ASIA|LTAI)[A-Za-z0-9]{12,}",
    "aiza ya29. gocspx-": r"(?:AIza|ya29\.|GOCSPX-)[\w-]{20,}",
    "hf_ npm_ gsk_ r8_ sbp_ xai-": r"(?:hf_|npm_|gsk_|r8_|sbp_|xai-)[A-Za-z0-9]{20,}",
    "dop_v1_ shpat_ lin_api_ ntn_ dapi": r"(?:dop_v1_|shpat_|lin_api_|ntn_|dapi)[A-Za-z0-9]{28,}",
    "hvs. dckr_pat_ sb_secret_ age-secret": r"(?:hvs\.|dckr_pat_|sb_secret_|AGE-SECRET-)[\w-]{20,}",
    "sg.": r"SG\.[\w-]{16,}+\.[\w-]{16,}",
    "eyj": r"eyJ[\w-]{8,}+\.[\w-]{4,}+\.[\w-]*",
}

_PASSWORD_NAMES = r"pass(?:word|wd|phrase|code)|(?<![a-z])(?:pwd|pw)|_pass"
_KEY_NAMES = r"secret|token|credentials?|key"
_CJK_NAMES = (
    "密码|密碼|口令|密钥|密鑰|秘钥|令牌|パスワード|トークン|シークレット|暗証番号|キー|비밀번호"
)
_NAME = rf"(?:(?P<password>{_PASSWORD_NAMES})|{_KEY_NAMES})(?![a-z0-9])[\"'`*]{{0,3}}"
_NAME_CUES = "pass pw secret token credential key"
_QUOTED = r"""(?P<quote>["'`])(?P<quoted>(?:(?!(?P=quote))[^\n]){1,256}+)(?P=quote)"""
# Printable ASCII, less quotes. Closing punctuation is the sentence's, unless more follows it.
_BARE = (
    r"""["'`]?(?P<secret>(?:[!#-&(*+\-/-:<-\\^_a-|~]|[.,;)\]}]{1,3}+(?=[\w!#$%&*@])){1,4096}+)"""
)
_VALUE = rf"(?!\[REDACTED\])(?:{_QUOTED}|{_BARE})"
_QUALIFIER = r"(?: (?:for|of|to|on|in)(?: [\w.@'-]{1,40}){1,4}?)?"
_COPULA = r"(?:is|was|are|be|to|as)(?: (?:now|still|just|set to))?:?"

_REFERENCE = re.compile(
    r"""\$[A-Z_]+[A-Z0-9_]*|\$[a-z_]+|\$?[{(].*|<[^>]*>?|%\w+%|[*x.•]+|\[.*
    |(?:os|process|import|self|this|env|settings|config|secrets|request|req|args|var)\.[A-Za-z_].*
    |[A-Za-z_.]+[(\[](?:[A-Za-z_.]*[)\]]?)|[A-Z]+(?:_[A-Z0-9]+)+
    |(?:~|\.{1,2})?(?:/[a-z_.-]+)+/?|[a-z]+://.*""",
    re.VERBOSE,
)
_TECHNICAL_TERM = re.compile(
    r"""(?:argon|sha|aes|rsa|md|base|utf|pbkdf|[hre]s|ed|oauth|uuid|u?int|varchar|blake)
    [-v(]?\d{1,5}(?:[a-z]{0,2}|(?:-[a-z]+\d{0,3})+)|\d{1,4}(?:[-+][a-z]*|ms|[smhd]|min)|1password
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


def _is_assigned_secret(match: Match) -> bool:
    value = _value(match)
    if _names_something(value):
        return False
    if match["password"]:
        is_setting = "=" in match["sign"] or match["quoted"] or _ends_sentence(match)
        is_word = bool(_WORDS.fullmatch(value)) or (value.isdigit() and len(value) < 4)
        return bool(is_setting or not is_word) and value.lower() not in _STATES
    before = match.string[max(match.start() - 12, 0) : match.start("sign")].lower()
    if re.search(r"(?:secret|token|(?:api|access|secret|private).?key)\W*$", before):
        is_variable = match["sign"] == "=" or match["quoted"]
        return _looks_generated(value) or (bool(is_variable) and len(value) >= 8)
    return _looks_generated(value) and len(value) >= 16


def _is_told_secret(match: Match) -> bool:
    value = _value(match)
    if _names_something(value):
        return False
    if not match["password"]:
        is_any_key = match[0].lower().startswith("key")
        return _looks_generated(value) and len(value) >= (12 if is_any_key else 8)
    if match["quoted"]:
        return bool(match["verb"]) or _looks_generated(value)
    if not _WORDS.fullmatch(value):
        return len(value) >= 4
    # "The password is swordfish." gives it away; "the password is hashed" does not.
    word = value.lower().rstrip("!?:*")
    is_state = word in _STATES or word.endswith(("ed", "ing", "ble", "al", "ly"))
    is_stated = (match["verb"] or "").lower().startswith(("is", "was"))
    is_last = _ends_sentence(match) or word.count("-") >= 2
    return is_stated and is_last and len(word) >= 5 and not is_state


def _is_cjk_secret(match: Match) -> bool:
    value = _value(match)
    if _names_something(value):
        return False
    if match["name"] in ("密码", "密碼", "口令", "パスワード", "暗証番号", "비밀번호"):
        return len(value) >= 4 and bool(match["verb"] or not _WORDS.fullmatch(value))
    return _looks_generated(value)


def _is_literal(match: Match) -> bool:
    return not _names_something(_value(match))


def _is_not_words(match: Match) -> bool:
    value = _value(match)
    return _is_literal(match) and (not _WORDS.fullmatch(value) or _looks_generated(value))


def _is_random(match: Match) -> bool:
    """Mixed case with digits and few words: no hash, identifier or path looks like this."""
    value = match["secret"]
    if not all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d")):
        return False
    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}|[0-9a-f]{7,}", value)))
    return in_words < len(value) * 0.5 and len(re.findall(r"[-_/]", value)) < len(value) / 8


class _Rule(NamedTuple):
    cues: list[str]
    pattern: re.Pattern[str]
    is_secret: Callable[[Match], bool]

    def replace(self, match: Match) -> str:
        if REDACTED in _value(match) and "quoted" in match.re.groupindex:
            return match[0]
        if not self.is_secret(match):
            return match[0]
        start, end = match.span("quoted" if match.groupdict().get("quoted") else "secret")
        return match.string[match.start() : start] + REDACTED + match.string[end : match.end()]


def _rule(cues: str, pattern: str, is_secret: Callable[[Match], bool] = bool) -> _Rule:
    return _Rule(cues.split() or [""], re.compile(pattern, re.ASCII), is_secret)


_RULES = (
    _rule("-----begin", _KEY_BLOCK),
    *(
        _rule(cues, rf"(?<![\w-])(?P<secret>{pattern})", lambda m: _looks_generated(m["secret"]))
        for cues, pattern in _VENDOR_PREFIXES.items()
    ),
    _rule("://", r"://[^\s:/@]{0,128}+:(?P<secret>[^\s/]{1,256})@", _is_literal),
    _rule("://", r"://(?P<secret>[\w-]{20,256}+)@"),
    _rule("hooks", r"(?:hooks\.slack\.com/services|/api/webhooks)/(?P<secret>[\w/-]{16,})"),
    _rule("sig", r"(?i)[?&](?:[\w-]{0,16}signature|sig)=(?P<secret>[\w%+/=-]{16,})"),
    _rule("bearer", rf"(?i)\bbearer {_VALUE}", lambda m: _is_not_words(m) and len(_value(m)) > 7),
    _rule(
        "authorization",
        rf"(?i)authorization[\"']?: ?[\"']?(?:(?:basic|token|digest) )?+{_VALUE}",
        _is_not_words,
    ),
    _rule("cookie", r"(?i)cookie: ?[\w.-]{1,64}=(?P<secret>[^\s\"'`]+(?: [\w.-]+=[^\s\"'`]+)*)"),
    _rule("curl", r"\bcurl [^\n]{0,200}?(?:-u|--user) [\"']?[\w.@-]{1,64}:" + _VALUE, _is_literal),
    _rule("mysql sshpass", rf"(?:\bmysql\w{{0,5}} [^\n]{{0,120}}?(?<= )-p|sshpass -p ?){_VALUE}"),
    _rule("--", rf"--(?:password|passphrase|token|api-key|secret) (?!-){_VALUE}", _is_not_words),
    _rule("identified", rf"(?i)identified by {_VALUE}", lambda m: m[0].endswith("'")),
    _rule(
        _NAME_CUES,
        rf"(?i){_NAME}(?P<sign>[ \t]{{0,16}}(?::=|=>|:|=(?!=))\*{{0,2}}[ \t]{{0,16}}){_VALUE}",
        _is_assigned_secret,
    ),
    _rule(
        _NAME_CUES,
        rf"(?i){_NAME}(?:{_QUALIFIER}(?: (?:should|will|must))? (?P<verb>{_COPULA}))? {_VALUE}",
        _is_told_secret,
    ),
    _rule(
        f"{_NAME_CUES} {_CJK_NAMES.replace('|', ' ')}",
        rf"(?i)(?P<name>{_CJK_NAMES}|(?:{_PASSWORD_NAMES}|{_KEY_NAMES})(?= ?[^\x00-\x7f])) ?"
        rf"(?P<verb>(?:就|改|设置?|設定?)?[是为為成]|[はを는:：=])?[:：、]? ?[「“『]?{_VALUE}",
        _is_cjk_secret,
    ),
    _rule("", r"(?<![\w+/-])(?P<secret>[\w+/-]{32,}+={0,2})", _is_random),
)


def redact(text: str) -> str:
    """Return the text without its `<private>` parts, and with `[REDACTED]` for each secret."""
    text = _without_private(text)
    lowered = text.lower()
    for rule in _RULES:
        if any(cue in lowered for cue in rule.cues):
            text = rule.pattern.sub(rule.replace, text)
    return text


def _without_private(text: str) -> str:
    """Tags may nest, and one left open hides the rest."""
    kept, depth, start = [], 0, 0
    for tag in _PRIVATE_TAG.finditer(text):
        if not tag[1]:
            if depth == 0:
                kept += [text[start : tag.start()], REDACTED]
            depth += 1
        elif depth:
            depth, start = depth - 1, tag.end()
    return "".join(kept) + ("" if depth else text[start:])
