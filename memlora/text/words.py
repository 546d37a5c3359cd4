"""Text to search terms. Indexes, hooks and the trained models all rest on it."""

import re
from functools import lru_cache

# Spelled as a complement: a class that lists the CJK ranges takes milliseconds to compile.
_PIECES = re.compile(
    r"(?:[A-Z]?[a-z]+|[A-Z]+s?(?![a-z])|[A-Z]+(?=[A-Z]))[+#]*|\d+(?:\.\d+)*|[^\W\x00-\x7f]+"
)
_LATIN_RUNS = re.compile(r"[^\W\d_]+[+#]*|\d+(?:\.\d+)*")
_FIRST_CJK = "\u2e80"

STOP_WORDS = frozenset(
    """a about again all also am an and any are as at be been being but by can could d did do does
    doing for from had has have he her here him his how i if in into is it its just let ll m me my
    now of ok okay on or our please re s she should so some t than that the their them then there
    these they this those to too up us ve very was we were what whats when where which while who
    why will with would you your""".split()  # noqa: SIM905
)


def is_cjk(word: str) -> bool:
    return word >= _FIRST_CJK


def composed(text: str) -> str:
    """Spell an accented letter or a Korean syllable as one character, as macOS may not."""
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)


def words(text: str) -> list[str]:
    """Return lower-case words in order: identifiers split, `C++` whole, CJK as bigrams."""
    text = composed(text)
    pieces = " ".join(_PIECES.findall(text))
    if pieces.isascii():
        return pieces.lower().split()
    found: list[str] = []
    for run in _LATIN_RUNS.findall(text):
        if max(run) < _FIRST_CJK and not run.isascii():
            found.append(run.lower())
            continue
        for piece in _PIECES.findall(run):
            if is_cjk(piece) and len(piece) > 1:
                found += [piece[at : at + 2] for at in range(len(piece) - 1)]
            else:
                found.append(piece.lower())
    return found


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """Fold common English endings, so that `cache`, `caches` and `caching` meet."""
    if len(word) < 3 or not word.isalpha():
        return word
    if word.endswith(("ies", "ied")) and len(word) > 4:
        return word[:-3] + "y"
    if word[-1] == "s" and (word[-2] not in "sui" or word == "apis") and word not in _WHOLE:
        word = word[:-1]
    if word.endswith(("ing", "ed")) and not word.endswith("eed"):
        root = word[:-3] if word[-1] == "g" else word[:-2]
        if len(root) > 1 and _VOWELS.intersection(root):
            word = _respelled(root)
    return word[:-1] if word[-1] == "e" and (len(word) > 4 or word[-2] == "x") else word


def _respelled(root: str) -> str:
    """Undo what an ending did to the spelling: logg(ed) is log, tim(ed) is time."""
    if len(root) > 3 and root[-1] == root[-2] and root[-1] not in "lsfz":
        return root[:-1]
    short_syllable = len(root) < 4 and root[-2] in _VOWELS and root[-1] not in "aeiouwxy"
    return root + "e" if short_syllable else root


_VOWELS = frozenset("aeiouy")
_WHOLE = frozenset(("aws", "dns", "gcs", "https", "ios", "rds", "sms", "sns", "sqs", "tls"))


def terms(text: str) -> list[str]:
    """Return the stems of the words that carry meaning, in order."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]
