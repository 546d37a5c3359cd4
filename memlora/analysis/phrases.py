"""From a stretch of a sentence to its phrases, each word with the ways that code can spell it."""

import re
from functools import lru_cache

from memlora.analysis.bans import CONCEPT, CONSPICUOUS, NAME, PART, PIECE, PLAIN, Phrase, Word
from memlora.analysis.lexicon import is_everyday, key, lexicon, sign
from memlora.text.rarity import rarity
from memlora.text.words import STOP_WORDS, is_cjk, stem, words

LONGEST_ENTRY_WORDS = 3
LONGEST_ENTRY_CHARS = 8
# How much a word tells. A plain one ranges up to the first of these, by its rarity.
RAREST_PLAIN, LEAST_CONCEPT, NUMBER, RAREST_PIECE = 0.8, 0.5, 0.45, 0.55

_TOKEN = re.compile(
    r"`[^`]+`|[\u3040-\u9fff]+|[、，,]"
    r"|[-.@~*/!$]{0,3}[^\W\u3040-\u9fff][!#$*+./:=@'’0-9A-Z_a-zÀ-ž-]*"
    r"(?:\(\))?"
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
        """absolutely actual actually add allow already always anymore anyone anything anywhere
        app appear application approach ask based belong bring btw call case circumstance code
        codebase come contain create data depend detail dir direct directly directory else
        enable end entire even ever everything everywhere exist existing expose field file
        first folder form get give go goes got hand happen hit hold idea import include info
        information initially introduce itself keep kind leave left library longer made make
        manually matter may module more much must need never new nothing one only originally
        other own pass period place plain project prototype pull put reach real really record
        reintroduce rely repo repository rule run said save shall simple single something sort
        start statement stay still store stuff such take thing time touch try turn type use
        used using value version way whatever whole work write written yourself
        ファイル 保存 存储 存在
        文件""".split(),  # noqa: SIM905
    )
)
# After another word these only say what kind of thing it is: "the worker package".
_CONTAINERS = frozenset(
    map(stem, "block class crate function layer package schema script sdk service".split())  # noqa: SIM905
)
_KEYWORDS = frozenset("eval exec goto noqa sudo unsafe unwrap var".split())  # noqa: SIM905
_DERIVATIONS = (("ation", "ate"), ("ation", ""), ("ion", ""), ("ion", "e"), ("ment", ""))


@lru_cache(maxsize=64)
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
            if len(option) == 1 and (pieces := _pieces(token)):
                found[-1].insert(0, pieces)
    options = ([option for option in phrase if option] for phrase in found)
    return [phrase for phrase in options if phrase]


@lru_cache(maxsize=20_000)
def word(token: str) -> Word | None:
    filed, named = key(token), is_name(token)
    if not words(token) or (
        filed in _VAGUE and ((token.islower() and token.isalpha()) or not named)
    ):
        return None
    if token.replace(".", "").isdigit():
        return PLAIN, NUMBER, [filed]
    looks = (
        [] if token[0] == "`" and filed not in lexicon().kinds else lexicon().in_code.get(filed, [])
    )
    kind = NAME if named else CONCEPT if looks else PLAIN
    weight = 1.0 if kind == NAME else RAREST_PLAIN * (token in lexicon().tools or rarity(filed))
    weight = max(weight, LEAST_CONCEPT) if looks else weight
    weight = max(weight, CONSPICUOUS) if filed in lexicon().conspicuous else weight
    spellings = [token.strip("`").lstrip(".@"), token.lower(), *looks, *_variants(token.lower())]
    signs = [*map(sign, spellings)]
    if token.endswith("ing`") and token[1:-1].isalpha():  # The module `logging` is not any log.
        signs = [f"{filed}&@import"]
    if kind != CONCEPT and token.isalpha() and len(token) > 3 and rarity(filed) > 0.7:
        signs.append(token.lower() + PART)
    return kind, round(weight, 2), list(dict.fromkeys(filter(None, signs)))


def _pieces(token: str) -> list[Word]:
    """Code may scatter the words of a name: `multiprocessing.Pool`, `validates_uniqueness_of`."""
    pieces = [piece for piece in words(token) if piece not in _BREAKS and len(piece) > 1]
    if len(pieces) < 2 or " " in token or token.isalnum() or not token.isascii() or "/" in token:
        return []
    found = [(PIECE, round(RAREST_PIECE * rarity(stem(p)), 2), [stem(p)]) for p in pieces]
    return found[:LONGEST_ENTRY_WORDS]


@lru_cache(maxsize=20_000)
def is_name(token: str) -> bool:
    """Tell a tool, flag, path or identifier from a word."""
    if is_cjk(token) or " " in token:
        return token[0] == "`"
    if token.lower() in _KEYWORDS:
        return True
    if not token[0].isalpha() or not token.replace("-", "").isalpha():
        return True
    if token.isupper() and len(token) <= 4 and key(token) not in lexicon().known:
        return rarity(key(token)) > 0.7
    if token.islower() or token.isupper():
        is_kind = key(token) in lexicon().in_code and token.lower() not in lexicon().tools
        return not is_kind and not all(map(is_everyday, words(token)))
    return token.lower() not in STOP_WORDS and not token.removesuffix("s").isupper()


def _trimmed(token: str) -> list[str]:
    if token.isalpha():
        return [token]
    token = re.sub(r"['’]\w*$", "", token.rstrip(".:!=-'’"))
    left, slash, right = token.partition("/")
    if slash and left.isupper() and right.isupper():  # LISTEN/NOTIFY is a choice, not a path
        return [left, "or", right]
    return [token] if token else []


def _with_entries_joined(found: list[str]) -> list[str]:
    joined, at = [], 0
    while at < len(found):
        size = _entry_size(found[at : at + LONGEST_ENTRY_WORDS])
        joined.append(" ".join(found[at : at + size]))
        at += size
    return joined


def _entry_size(run: list[str]) -> int:
    """Return how many of these words make one entry of the lexicon, or else 1."""
    if key(run[0]) in lexicon().openings:
        for size in range(len(run), 1, -1):
            entry = run[:size]
            if (
                all(map(key, entry))
                and key(" ".join(entry)) in lexicon().known
                and entry[-1] != "in"
            ):
                return size
    return 1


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


def _variants(token: str) -> list[str]:
    """Return other spellings: `append` for "append-only", `delete` for "deletion"."""
    if token.endswith(".js") and token[:-3].isalpha():
        return [f"{token[:-3]}&import"]
    if "-" in token:
        telling = [piece for piece in words(token) if stem(piece) not in _VAGUE]
        return telling if len(telling) == 1 else []
    if not token.isalpha() or not token.isascii():
        return []
    noun = token.removesuffix("s")
    verbs = [noun.removesuffix(end) + to for end, to in _DERIVATIONS if noun.endswith(end)]
    doers = [stem(token).removesuffix("e") + "er"] if token.endswith("ing") else []
    singular = [noun] if token.endswith("ies") else []  # cookies
    return [verb for verb in verbs if len(verb) > 4 and is_everyday(verb)] + doers + singular
