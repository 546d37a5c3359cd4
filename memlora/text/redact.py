"""Removes secrets from text before it is stored.

Every pattern is linear: a run is entered only at its start, or is bounded. Each is tried only when
one of its cues is in the text, which keeps clean prose cheap.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from memlora.text import secret_looks as looks
from memlora.text.secret_looks import Match, Test

REDACTED = "[REDACTED]"
# Raise it when the rules take out more: what is stored is then redacted again.
VERSION = 2
_MAX_PASSES = 4
_MAX_REPEATED = 50

_TELLING = re.compile(r"[A-Za-z][\d!#$%*@^]|\d[A-Za-z]")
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
    "glft- gloas- glptt- glcbt- glsa_ glc_": r"gl(?:(?:ft|oas|ptt|cbt)-|sa_|c_)[\w-]{20,}",
    "shpss_ shpca_ sq0 akc": r"(?:shp(?:ss|ca)_|sq0[a-z]{3}-|AKC)[\w-]{20,}",
    "pplx- figd_ pmak- tskey- dp.": r"(?:pplx-|figd_|PMAK-|tskey-|dp\.[sp]t\.)[\w.-]{20,}",
    "key- rubygems_": r"(?:key-|rubygems_)[0-9a-f]{32,}",
    "sk": r"SK[0-9a-f]{32}",
    "-us": r"[0-9a-f]{32}-us\d{1,2}",
    ":aa": r"(?:bot)?\d{8,12}:AA[\w-]{30,}",
    "sg.": r"SG\.[\w-]{16,}+\.[\w-]{16,}",
    "eyj": r"eyJ[\w-]{8,}+\.[\w-]{4,}+\.[\w-]*",
}

_FOREIGN_PASSWORD = "passwort|kennwort|contraseña|mot de passe|senha|wachtwoord|hasło|[Пп]ароль"
_PASSWORD = (
    r"pass(?:word|wd|phrase|code)|(?<![a-z])(?:bind|root|admin|db)?pwd?|(?:_|require)pass|_psk"
    rf"|mnemonic|(?:seed|recovery) phrase|(?:backup|recovery) code|{_FOREIGN_PASSWORD}"
)
_PASSWORD_CUES = "pass pw psk mnemonic seed recovery backup kennwort contraseña senha wachtwoord "
_PASSWORD_CUES += "hasło пароль"
_CREDENTIAL = (
    r"secret|token|credentials?|(?<![a-z])(?:salt|pepper)|[_-](?:auth|pat)"
    r"|(?:api|access|secret|private|signing|licen[cs]e|encryption|master|account)[ _-]?key"
)
_CREDENTIAL_CUES = "secret token credential key salt pepper auth _pat -pat"
_CJK_PASSWORD = "密码|密碼|口令|パスワード|暗証番号|비밀번호"
_CJK_CREDENTIAL = "密钥|密鑰|秘钥|令牌|トークン|シークレット|キー"

_QUOTED = (
    r"""(?:(?P<quote>\\?["'`])|[“‘«„])"""
    r"""(?P<quoted>(?:(?!(?(quote)(?P=quote)|[”’»“]))[^\n]){1,256}+)(?(quote)(?P=quote)|[”’»“])"""
)
# Printable ASCII less quotes, and European letters. Closing punctuation is the sentence's, unless
# more follows it.
_BARE = r"(?:(?!\[REDACTED\])[!#-&(*+\-/-:<-\\^_a-|~À-ӿ]|[.,;)\]}]{1,3}+(?=[\w!#$%&*@]))++"
_VALUE = rf"""(?:{_QUOTED}|(?:\*\*|["'`“‘])?(?![:=])(?P<secret>{_BARE}))"""
# DB_PASSWORD_PROD is a password, as DB_PASSWORD is.
_VARIANT = (
    r"(?:[_.-]?(?:prod(?:uction)?|stag(?:e|ing)|dev|test|qa|uat|ci|live|local|old|new|base|b64"
    r"|base64|hex|value|admin|root|r[ow]|primary|secondary|backup|v?\d{1,2})){0,3}"
)
_NAME_ENDS = rf"""{_VARIANT}(?![a-z0-9])(?:\\?["'`*”’\])]){{0,3}}+"""
_ANY_ENDING = r"(?P<ending>(?:[_-][a-z0-9]{1,20}+|(?-i:[A-Z][a-z]{1,20}+)){1,4})[\"'\]]{0,2}"
_TYPE = r"(?:\??: ?&?[a-z][\w.\[\]<>]{1,30}(?: ?\| ?\w{1,9})?| string)(?= ?=)"
_ASSIGNED = (
    rf"(?:{_TYPE})?(?P<sign>[ \t]{{0,32}}(?>[:?]=|=>|->|:|=))(?:\*\*(?= ))?[ \t]{{0,32}}"
    r"(?![|>]-?\s)"
)
# As the next argument, the next cell, or the `value` that goes with a `name`.
_PAIRED = (
    r"""(?:(?:(?<=["']), ?|\(| (?:\|\||\?\?|or) )(?=["'])"""
    r"""| {0,32}\| {1,32}|,?\s{1,32}["']?value["']? ?[:=] ?)"""
)
_ON_THE_NEXT_LINE = (
    r"(?: [\w.@'-]{1,40}){0,6} ?[:=：]?(?:\*\*| [|>]-?)? {0,4}\n\s{0,32}(?:```\w{0,12}\n\s{0,8})?+"
)
_TOLD = (
    r"(?:(?: (?:for|of|to|on|in)(?: [\w.@'-]{1,40}){1,4}?)?(?: (?:should|will|must))?"
    r" (?P<verb>(?:is|was|are|be|to|as|ist|lautet|es|est|é|[-–—])"
    r"(?: (?:now|still|just|set to))?:?))? "
)
# A tool, and what comes just before a password among its arguments.
_PASSWORD_OPTIONS = {
    "mysql mariadb": r" -p",
    "sshpass": r" -p ?",
    "login mongo": r" -p[ =]",
    "redis-cli valkey-cli": r" (?:-a|--pass) ",
    "sqlcmd bcp mosquitto_ zip unzip ipmitool": r" -P ?",
    "7z rar": r" -p",
    "ldap": r" -w ",
    "ssh-keygen": r" -[NP] ",
    "openssl": r" (?:pass:|-k )",
    "curl wget http smbclient": r""" (?:-[uUa]|--[a-z-]{0,6}user|--auth) ["']?[\w.@-]{1,64}[:%]""",
    "user": r" [\w.-]{1,64} (?=\S{1,128} /add)",
    "add_user change_password": r" [\w.-]{1,64} ",
    "htpasswd": r" -\w{0,3}b\w{0,3} \S{1,200} \S{1,64} ",
    "sqlplus": r" \w{1,64}/",
    "secret": r" (?:--body|-b|--value|--secret-string)[ =]",
    "ConvertTo-SecureString": r"(?: -String)? ",
}
_ACCOUNT = r"(?::| are| with| as| is) [\w.@-]{1,64}(?::| ?/ ?)"
_TOLD_IN_CJK = r" ?(?P<verb>(?:就|改|设置?|設定?)?[是为為成]了?|[はを는:：=])?+[:：、]?+ ?[「“『]?"


Span = tuple[int, int]


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """On first use: compiling them all would delay every command that stores a sentence."""
    return re.compile(pattern, re.ASCII)


class _Rule(NamedTuple):
    cues: list[str]
    pattern: str
    is_secret: Test
    names: str = ""  # where a match can start; many rules share one

    def spans(self, text: str, places: dict[str, list[int]]) -> Iterator[Span]:
        """Yield where its secrets are. `places` remembers where the text has which names."""
        matches: Iterator[Match] = _compiled(self.pattern).finditer(text)
        if self.names:
            if self.names not in places:
                places[self.names] = [at.start() for at in _compiled(self.names).finditer(text)]
            matches = self._matches_at(text, places[self.names])
        for match in matches:
            if self.is_secret(match):
                yield match.span("quoted" if match.groupdict().get("quoted") else "secret")

    def _matches_at(self, text: str, places: list[int]) -> Iterator[Match]:
        done = 0
        for place in places:
            if place >= done and (match := _compiled(self.pattern).match(text, place)):
                done = match.end()
                yield match


def _rule(cues: str, pattern: str, is_secret: Test = bool) -> _Rule:
    return _Rule(cues.lower().split() or [""], pattern, is_secret)


def _named(cues: str, names: str, link: str, is_secret: Test, ending: str = _NAME_ENDS) -> _Rule:
    rule = _rule(cues, f"(?i)(?:{names}){ending}{link}{_VALUE}", is_secret)
    return rule._replace(names=f"(?i)(?={names})")


def _named_in_cjk(cues: str, names: str, cjk_names: str, is_secret: Test) -> _Rule:
    pattern = rf"(?i)(?:{cjk_names}|(?:{names})(?= ?[^\x00-\x7f])){_TOLD_IN_CJK}{_VALUE}"
    return _rule(f"{cues} {cjk_names.replace('|', ' ')}", pattern, is_secret)


_PASSWORD_WORD = re.compile(
    rf"(?i)(?<![a-z])(?:{_PASSWORD}|creds|credentials|(?:sign|log) ?in|{_CJK_PASSWORD})(?![a-z_/-])"
)
_OWN_KEY = "(?:my|our|this|new) key"
_CREDENTIAL_WORD = re.compile(rf"(?i)(?<![a-z])(?:{_CREDENTIAL}|{_OWN_KEY})s?(?![a-z_/-])")
_SECRET_HEAD = re.compile(rf"(?i)(?:{_PASSWORD}|{_CREDENTIAL})(?![a-z])")
_TABLE = re.compile(r"(?m)(?:^\|.*\n?)+")
_ROW = re.compile(r".+")
_CELL = re.compile(r"\|[ `]*+(?P<secret>[^\s|`]*+)[^|]*+")
_SENTENCE_END = re.compile(r"[.!?]\s|[\n。]|\[REDACTED\]")


def _is_near_its_name(match: Match) -> bool:
    is_password, is_token = looks.is_password_like(match), looks.is_token_like(match)
    if not is_password and not is_token:
        return False
    text, (start, end) = match.string, match.span()
    before = _SENTENCE_END.split(text[max(start - 60, 0) : start])[-1]
    after = _SENTENCE_END.split(text[end : end + 40])[0]
    around = f"{before} {after}"
    return bool(_PASSWORD_WORD.search(around) or (is_token and _CREDENTIAL_WORD.search(around)))


def _option(tools: str, option: str) -> _Rule:
    between = "" if tools.startswith("Convert") else r"(?: [^\s|;&]{1,200}+){0,12}?"
    pattern = rf"\b(?:{tools.replace(' ', '|')})\w{{0,9}}+{between}{option}(?!-){_VALUE}"
    return _rule(tools, pattern, looks.is_argument)


_RULES = (
    # Secrets that their shape gives away.
    _rule("-----begin", _KEY_BLOCK),
    *(
        _rule(cues, rf"(?<![\w-])(?P<secret>{pattern})", looks.is_vendor_key)
        for cues, pattern in _VENDOR_PREFIXES.items()
    ),
    # In URLs, headers and command lines.
    _rule("://", r"://[^\s:/@]{0,128}+:(?!\d+[/?])(?P<secret>\S{1,256})@", looks.is_literal),
    _rule(
        "@",
        r"(?<![\w.:/-])[\w.-]{1,64}+:(?!//)(?P<secret>\S{1,128}?)"
        r"@(?:tcp\(|unix\(|[\w.-]{1,99}:\d)",
        looks.is_literal,
    ),
    _named(":-", f"{_PASSWORD}|{_CREDENTIAL}", ":-", looks.is_literal),  # a shell's default
    _rule("://", r"://(?P<secret>[\w-]{20,256}+)@"),
    _rule(":", r"(?m)^[\w.*-]{1,99}:\d{4,5}:[\w*-]{1,64}:\w{1,64}:(?P<secret>\S+)$"),  # .pgpass
    _rule("hooks", r"(?:hooks\.slack\.com/services|/api/webhooks)/(?P<secret>[\w/-]{16,})"),
    _rule("sig", r"(?i)[?&](?:[\w-]{0,16}signature|sig)=(?P<secret>[\w%+/=-]{16,})"),
    _rule("bearer", rf"(?i)\bbearer {_VALUE}", looks.is_bearer_token),
    _rule(
        "authorization",
        rf"(?i)authorization[\"']?: ?[\"']?(?:(?:basic|token|digest) )?+{_VALUE}",
        looks.is_not_words,
    ),
    _rule("cookie", r"(?i)cookie: ?[\w.-]{1,64}=(?P<secret>[^\s\"'`]+(?: [\w.-]+=[^\s\"'`]+)*)"),
    _rule(" -p", rf" (?:-u|--user(?:name)?) \S{{1,64}} -p {_VALUE}", looks.is_password_like),
    *(_option(tools, option) for tools, option in _PASSWORD_OPTIONS.items()),
    _rule(
        "pass token key secret",
        r"(?i) --?[a-z-]{0,20}(?:pass(?:word|phrase|wd)?|token|secret|(?:api|access|auth)-?key)"
        rf" (?!-){_VALUE}",
        looks.is_option_value,
    ),
    _rule(
        "stdin sudo chpasswd",
        rf"\b(?:echo|printf)(?: -n)? {_VALUE} ?\|[^\n|]{{0,200}}?(?:-stdin|sudo -S|chpasswd)",
        looks.is_literal,
    ),
    _rule(
        "auth credential login",
        rf"""(?i)(?:auth|credentials?|login) ?=? ?\(["'][\w.@-]{{1,64}}["'], ?(?=["']){_VALUE}""",
        looks.is_not_words,
    ),
    _rule("identified", rf"(?i)identified by {_VALUE}", lambda m: m[0].endswith("'")),
    _rule(
        "</", rf"(?i)(?:{_PASSWORD}|{_CREDENTIAL})>(?P<secret>[^<\s]{{4,256}}+)</", looks.is_literal
    ),
    # After a word that announces one.
    _named("credentials log", "credentials|log ?in", _ACCOUNT, looks.is_credential),
    _named("pass", _PASSWORD, r" from \S{1,64} (?P<verb>to) ", looks.is_told_password),
    _named("pass", _PASSWORD, " from ", looks.is_not_words),
    _named(_PASSWORD_CUES, _PASSWORD, _ASSIGNED, looks.is_assigned_password),
    _named("pass pw", _PASSWORD, r" for(?: [\w.@-]{1,40}){1,3}: ", looks.is_credential),
    _named(_PASSWORD_CUES, _PASSWORD, f"(?:{_PAIRED}|{_ON_THE_NEXT_LINE})", looks.is_lone_password),
    _named(_PASSWORD_CUES, _PASSWORD, _TOLD, looks.is_told_password),
    _named(
        "pass", "(?<![a-z])pass|(?-i:[a-z]Pass)", f"(?:{_ASSIGNED}| is )", looks.is_password_like
    ),
    _named("pin", r"\bpin(?: code)?|_pin", f"(?:{_ASSIGNED}|{_TOLD})", looks.is_pin),
    _named(_CREDENTIAL_CUES, _CREDENTIAL, _ASSIGNED, looks.is_assigned_credential),
    _named(_CREDENTIAL_CUES, _CREDENTIAL, f"(?:{_PAIRED}|{_TOLD})", looks.is_credential),
    _named(_CREDENTIAL_CUES, _CREDENTIAL, _ON_THE_NEXT_LINE, looks.is_token_like),
    _named(_PASSWORD_CUES, _PASSWORD, _ASSIGNED, looks.is_named_variant, _ANY_ENDING),
    _named(_CREDENTIAL_CUES, _CREDENTIAL, _ASSIGNED, looks.is_named_variant, _ANY_ENDING),
    _named("key", "key", f"(?:{_ASSIGNED}|{_TOLD})", looks.is_key),
    _named_in_cjk("pass pw", _PASSWORD, _CJK_PASSWORD, looks.is_cjk_password),
    _named_in_cjk("secret token key", f"{_CREDENTIAL}|key", _CJK_CREDENTIAL, looks.is_credential),
    # In a sentence of any other shape, a value that looks the part, close to its name.
    _rule(
        f"{_PASSWORD_CUES} {_CREDENTIAL_CUES} creds log sign {_CJK_PASSWORD.replace('|', ' ')}",
        r"(?<![\w!#$%&*+/@^~.\\-])(?P<secret>\w(?:[\w!#$%&*+/@^~-]|\.(?=\w)){7,}+)(?!\()",
        _is_near_its_name,
    ),
    # Last, so that the rules above see whole values.
    _rule("", r"(?<![\w+/-])(?P<secret>[\w+/-]{32,}+={0,2})", looks.is_random),
)


def redact(text: str) -> str:
    """Return the text without its `<private>` parts, and with `[REDACTED]` for each secret."""
    removed: list[str] = []
    return _without_repeats(_without_secrets(split_private(text)[0], removed), removed)


def _without_repeats(text: str, secrets: list[str]) -> str:
    """Take secrets out where no name marks them. A plain word or number may mean something else."""
    telling = [each for each in secrets if len(each) >= 6 and _TELLING.search(each)]
    for secret in sorted(list(dict.fromkeys(telling))[:_MAX_REPEATED], key=len, reverse=True):
        text = text.replace(secret, REDACTED)
    return text


def secrets_in(text: str) -> list[str]:
    removed: list[str] = []
    _without_secrets(text, removed)
    return removed


def split_private(text: str) -> tuple[str, list[str]]:
    """Return the public text and the private passages. Tags nest; one left open hides the rest."""
    kept, hidden, depth, start = [], [], 0, 0
    for tag in _PRIVATE_TAG.finditer(text):
        if tag[1] and not depth:
            continue
        if depth:
            hidden.append(text[start : tag.start()])
        else:
            kept += [text[start : tag.start()], REDACTED]
        depth, start = depth + (-1 if tag[1] else 1), tag.end()
    (hidden if depth else kept).append(text[start:])
    return "".join(kept), hidden


def _without_secrets(text: str, removed: list[str]) -> str:
    # One secret can hide the next from a rule, which goes on only after the end of its match.
    for _ in range(_MAX_PASSES):
        before, lowered = text, text.lower()
        places: dict[str, list[int]] = {}
        for rule in _RULES:
            if any(map(lowered.__contains__, rule.cues)) and (
                spans := list(rule.spans(text, places))
            ):
                text, places = _without(text, spans, removed), {}
        if spans := list(_in_tables(text)):
            text = _without(text, spans, removed)
        if text == before:
            break
    return text


def _without(text: str, spans: list[Span], removed: list[str]) -> str:
    kept, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            kept += [text[done:start], REDACTED]
            removed.append(text[start:end])
        done = max(done, end)
    return "".join(kept) + text[done:]


def _in_tables(text: str) -> Iterator[Span]:
    """Yield the secrets in a Markdown table's columns of passwords or tokens."""
    for table in _TABLE.finditer(text) if "|-" in text or "| -" in text or "|:" in text else ():
        heads = table[0].partition("\n")[0].split("|")[1:]
        columns = {at for at, head in enumerate(heads) if _SECRET_HEAD.search(head)}
        for row in _ROW.finditer(text, *table.span()) if columns else ():
            for at, cell in enumerate(_CELL.finditer(text, *row.span())):
                if at in columns and cell["secret"] and looks.is_lone_password(cell):
                    yield cell.span("secret")
