"""The words of each language besides English, as pieces of regular expressions.

To add a language, copy a file here, translate what it has words for, and list it below. English
stands in the patterns themselves, since they follow its grammar.
"""

from memlora.text.languages import chinese, japanese

LANGUAGES = (chinese.WORDS, japanese.WORDS)
_NOTHING = "(?!)"


def in_other_languages(meaning: str) -> str:
    """Return alternatives that say this, to be joined to a pattern with `|`."""
    return "|".join(filter(None, (words.get(meaning) for words in LANGUAGES))) or _NOTHING
