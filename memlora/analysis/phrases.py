"""From a stretch of a sentence to its phrases, each word with the ways that code can spell it."""

import re

from memlora.analysis.bans import CONCEPT, NAME, PLAIN, Phrase, Word
from memlora.analysis.lexicon import is_everyday, key, lexicon, sign
from memlora.words import STOP_WORDS, is_cjk, stem, words

LONGEST_ENTRY_WORDS = 3
LONGEST_ENTRY_CHARS = 8

_TOKEN = re.compile(
    r"`[^`]+`|[\u3040-\u9fff]+|[、，,]|[-.@~*/!$]{0,3}[^\W\u3040-\u9fff][!#$*+./:=@'’0-9A-Z_a-zÀ-ž-]*"
)
_EITHER = frozenset("or nor and , 、 或 或者 和 跟 や と または か".split())  # noqa: SIM905
_BREAKS = STOP_WORDS | frozenset(
    """across after against among around before behind below between during each either every
    inside like near no not off onto out over per through thru toward towards under until upon via
    within""".split()  # noqa: SIM905
)
# Words that any rule might hold and that say nothing about the code that would break it.
_VAGUE = frozenset(
    map(
        stem,
        """absolutely actual actually add allow already always anymore anyone anything anywhere app
        appear application approach based belong bring btw call case circumstance code codebase
        come contain create data detail direct directly directory dir else enable end entire even
        ever everything everywhere exist existing field file first folder form get give go goes got
        hand happen hold import include idea info information initially introduce itself keep
        kind leave library live longer made make manually may module more much must need never new
        nothing one only originally other own pass period place plain project pull put reach real
        really prototype record reintroduce rely repo repository rule run said save shall simple single
        something sort start statement stay still store stuff such take thing time try turn type
        use used using version value way whatever whole work write written 文件 ファイル""".split(),  # noqa: SIM905
    )
)
# After another word these only say what kind of thing it is: "the worker package".
_CONTAINERS = frozenset(
    map(stem, "block class crate function layer package schema script sdk service".split())  # noqa: SIM905
)
_KEYWORDS = frozenset("eval exec goto noqa sudo unsafe unwrap var".split())  # noqa: SIM905
_DERIVATIONS = (("ation", "ate"), ("ation", ""), ("ion", ""), ("ion", "e"), ("ment", ""))


def tokens(text: str) -> list[str]:
    """Split into words, keeping whole both names and the phrases that the lexicon knows."""
    found: list[str] = []
    for token in _TOKEN.findall(text):
        found += _segmented(token) if is_cjk(token) else _trimmed(token)
    return _with_entries_joined(found)


def phrases(text: str) -> list[Phrase]:
    """Split at the little words: "log tokens or keys in prod" has a phrase with two options."""
    found: list[Phrase] = [[[]]]
    for token in tokens(text):
        option = found[-1][-1]
        if token.lower() in _EITHER:
            found[-1].append([])
        elif token.lower() in _BREAKS or _is_unknown_cjk(token):
            found += [[[]]] if option else []
        elif not (option and key(token) in _CONTAINERS) and (meant := word(token)):
            option.append(meant)
    options = ([option for option in phrase if option] for phrase in found)
    return [phrase for phrase in options if phrase]


def word(token: str) -> Word | None:
    filed, named = key(token), is_name(token)
    if not filed or (filed in _VAGUE and not named) or token.replace(".", "").isdigit():
        return None
    looks = lexicon().in_code.get(filed, [])
    spellings = [token.strip("`"), *looks, *_variants(token.lower(), named)]
    signs = list(dict.fromkeys(filter(None, map(sign, spellings))))
    # "Force unwrap" is as particular as any name.
    return NAME if named or " " in token else CONCEPT if looks else PLAIN, signs


def is_name(token: str) -> bool:
    """Tell a tool, flag, path or identifier from a word."""
    if is_cjk(token) or " " in token:
        return token[0] == "`"
    if token.lower() in _KEYWORDS:
        return True
    if not token[0].isalpha() or not token.replace("-", "").isalpha():
        return True
    if token.islower() or token.isupper():
        is_kind = key(token) in lexicon().in_code and token.lower() not in lexicon().tools
        return not is_kind and not all(map(is_everyday, words(token)))
    return token.lower() not in STOP_WORDS and not token.removesuffix("s").isupper()


def _trimmed(token: str) -> list[str]:
    token = re.sub(r"['’]\w*$", "", token.rstrip(".:!=-'’"))
    left, slash, right = token.partition("/")
    if slash and left.isupper() and right.isupper():  # LISTEN/NOTIFY is a choice, not a path
        return [left, "or", right]
    return [token] if token else []


def _with_entries_joined(found: list[str]) -> list[str]:
    joined, at = [], 0
    while at < len(found):
        size = next(
            (
                size
                for size in range(min(LONGEST_ENTRY_WORDS, len(found) - at), 1, -1)
                if _is_entry(found[at : at + size])
            ),
            1,
        )
        joined.append(" ".join(found[at : at + size]))
        at += size
    return joined


def _is_entry(run: list[str]) -> bool:
    return all(map(key, run)) and key(" ".join(run)) in lexicon().known and run[-1] != "in"


def _segmented(run: str) -> list[str]:
    """Pick the lexicon's words out of unspaced text; any other character stands alone."""
    found, at = [], 0
    while at < len(run):
        candidates = (run[at : at + size] for size in range(LONGEST_ENTRY_CHARS, 1, -1))
        known = (text for text in candidates if text in lexicon().known or text in _EITHER)
        found.append(next(known, run[at]))
        at += len(found[-1])
    return [token for token in found if token not in ("的", "の")]


def _is_unknown_cjk(token: str) -> bool:
    return is_cjk(token) and token not in lexicon().known


def _variants(token: str, named: bool) -> list[str]:
    """Return other spellings: `pytesseract`, `append` for "append-only", `delete` for "deletion"."""
    if named:
        return [f"py{token}", f"lib{token}", f"{token}js"] if token.isalpha() else []
    if "-" in token:
        telling = [piece for piece in words(token) if stem(piece) not in _VAGUE]
        return telling if len(telling) == 1 else []
    noun = token.removesuffix("s")
    verbs = (noun.removesuffix(end) + instead for end, instead in _DERIVATIONS if noun.endswith(end))
    return [verb for verb in verbs if len(verb) > 4 and is_everyday(verb)]
