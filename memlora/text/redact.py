"""Removes secrets from text before it is stored.

Every pattern is linear: a run is entered only at its start, or is bounded. Each is tried only when
one of its cues is in the text, which keeps clean prose cheap.
"""

import re
from typing import NamedTuple

from memlora.text import secret_looks as looks
from memlora.text.secret_looks import Match, Test

REDACTED = "[REDACTED]"
_MAX_PASSES = 4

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

_PASSWORD = r"pass(?:word|wd|phrase|code)|(?<![a-z])pwd?|_pass"
_CREDENTIAL = r"secret|token|credentials?|(?:api|access|secret|private|signing|license)[ _-]?key"
_CJK_PASSWORD = "密码|密碼|口令|パスワード|暗証番号|비밀번호"
_CJK_CREDENTIAL = "密钥|密鑰|秘钥|令牌|トークン|シークレット|キー"

_QUOTED = r"""(?P<quote>["'`])(?P<quoted>(?:(?!(?P=quote))[^\n]){1,256}+)(?P=quote)"""
# Printable ASCII less quotes, and European letters. Closing punctuation is the sentence's, unless
# more follows it.
_BARE = r"(?:(?!\[REDACTED\])[!#-&(*+\-/-:<-\\^_a-|~À-ӿ]|[.,;)\]}]{1,3}+(?=[\w!#$%&*@]))++"
_VALUE = rf"""(?:{_QUOTED}|["'`]?(?![:=])(?P<secret>{_BARE}))"""
_NAME_ENDS = r"(?![a-z0-9])[\"'`*]{0,3}+"
_ASSIGNED = r"(?P<sign>[ \t]{0,16}(?>:=|=>|:|=))(?:\*\*(?= ))?[ \t]{0,16}"
_TOLD = (
    r"(?:(?: (?:for|of|to|on|in)(?: [\w.@'-]{1,40}){1,4}?)?(?: (?:should|will|must))?"
    r" (?P<verb>(?:is|was|are|be|to|as|-)(?: (?:now|still|just|set to))?:?))? "
)
_ACCOUNT = r"(?::| are| with| as| is) [\w.@-]{1,64}(?::| ?/ ?)"
_TOLD_IN_CJK = r" ?(?P<verb>(?:就|改|设置?|設定?)?[是为為成]了?|[はを는:：=])?+[:：、]?+ ?[「“『]?"


class _Rule(NamedTuple):
    cues: list[str]
    pattern: re.Pattern[str]
    is_secret: Test

    def replace(self, match: Match) -> str:
        if not self.is_secret(match):
            return match[0]
        start, end = match.span("quoted" if match.groupdict().get("quoted") else "secret")
        return match.string[match.start() : start] + REDACTED + match.string[end : match.end()]


def _rule(cues: str, pattern: str, is_secret: Test = bool) -> _Rule:
    return _Rule(cues.split() or [""], re.compile(pattern, re.ASCII), is_secret)


def _named(cues: str, names: str, link: str, is_secret: Test) -> _Rule:
    return _rule(cues, f"(?i)(?:{names}){_NAME_ENDS}{link}{_VALUE}", is_secret)


def _named_in_cjk(cues: str, names: str, cjk_names: str, is_secret: Test) -> _Rule:
    pattern = rf"(?i)(?:{cjk_names}|(?:{names})(?= ?[^\x00-\x7f])){_TOLD_IN_CJK}{_VALUE}"
    return _rule(f"{cues} {cjk_names.replace('|', ' ')}", pattern, is_secret)


_RULES = (
    # Secrets that their shape gives away.
    _rule("-----begin", _KEY_BLOCK),
    *(
        _rule(cues, rf"(?<![\w-])(?P<secret>{pattern})", looks.is_vendor_key)
        for cues, pattern in _VENDOR_PREFIXES.items()
    ),
    # In URLs, headers and command lines.
    _rule("://", r"://[^\s:/@]{0,128}+:(?!\d+/)(?P<secret>[^\s?]{1,256})@", looks.is_literal),
    _rule("://", r"://(?P<secret>[\w-]{20,256}+)@"),
    _rule("hooks", r"(?:hooks\.slack\.com/services|/api/webhooks)/(?P<secret>[\w/-]{16,})"),
    _rule("sig", r"(?i)[?&](?:[\w-]{0,16}signature|sig)=(?P<secret>[\w%+/=-]{16,})"),
    _rule("bearer", rf"(?i)\bbearer {_VALUE}", looks.is_bearer_token),
    _rule(
        "authorization",
        rf"(?i)authorization[\"']?: ?[\"']?(?:(?:basic|token|digest) )?+{_VALUE}",
        looks.is_not_words,
    ),
    _rule("cookie", r"(?i)cookie: ?[\w.-]{1,64}=(?P<secret>[^\s\"'`]+(?: [\w.-]+=[^\s\"'`]+)*)"),
    _rule(
        "curl", r"\bcurl [^\n]{0,200}?(?:-u|--user) [\"']?[\w.@-]{1,64}:" + _VALUE, looks.is_literal
    ),
    _rule("mysql sshpass", rf"(?:\bmysql\w{{0,5}} [^\n]{{0,120}}?(?<= )-p|sshpass -p ?){_VALUE}"),
    _rule(
        "--", rf"--(?:password|passphrase|token|api-key|secret) (?!-){_VALUE}", looks.is_not_words
    ),
    _rule("identified", rf"(?i)identified by {_VALUE}", lambda m: m[0].endswith("'")),
    _rule(
        "</", rf"(?i)(?:{_PASSWORD}|{_CREDENTIAL})>(?P<secret>[^<\s]{{4,256}}+)</", looks.is_literal
    ),
    # After a word that announces one.
    _named("credentials log", "credentials|log ?in", _ACCOUNT, looks.is_credential),
    _named("pass", _PASSWORD, r" from \S{1,64} (?P<verb>to) ", looks.is_told_password),
    _named("pass", _PASSWORD, " from ", looks.is_not_words),
    _named("pass pw", _PASSWORD, _ASSIGNED, looks.is_assigned_password),
    _named("pass pw", _PASSWORD, r" for(?: [\w.@-]{1,40}){1,3}: ", looks.is_credential),
    _named("pass pw", _PASSWORD, _TOLD, looks.is_told_password),
    _named("secret token credential key", _CREDENTIAL, _ASSIGNED, looks.is_assigned_credential),
    _named("secret token credential key", _CREDENTIAL, _TOLD, looks.is_credential),
    _named("key", "key", f"(?:{_ASSIGNED}|{_TOLD})", looks.is_key),
    _named_in_cjk("pass pw", _PASSWORD, _CJK_PASSWORD, looks.is_cjk_password),
    _named_in_cjk("secret token key", f"{_CREDENTIAL}|key", _CJK_CREDENTIAL, looks.is_credential),
    # Last, so that the rules above see whole values.
    _rule("", r"(?<![\w+/-])(?P<secret>[\w+/-]{32,}+={0,2})", looks.is_random),
)


def redact(text: str) -> str:
    """Return the text without its `<private>` parts, and with `[REDACTED]` for each secret."""
    text = _without_private(text)
    # One secret can hide the next from a rule, which goes on only after the end of its match.
    for _ in range(_MAX_PASSES):
        before, text = text, _without_secrets(text)
        if text == before:
            break
    return text


def _without_secrets(text: str) -> str:
    lowered = text.lower()
    for rule in _RULES:
        if any(map(lowered.__contains__, rule.cues)):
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
