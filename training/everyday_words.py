"""Write the stems of everyday words, the commonest first.

Recall and the guard take a late word for a telling one, and any word outside the list for a name.
"""

import json
import re
import sysconfig
from collections import Counter
from pathlib import Path

from memlora.text.rarity import WORDS_FILE
from memlora.text.words import STOP_WORDS, stem, terms

MIN_FILES = 5
# Code has the smaller vocabulary: its 100th word is as common as the 400th in English.
CODE_RANK_FACTOR = 4
HEADER = """\
# Written by training/everyday_words.py, from the vocabulary of all-MiniLM-L6-v2 (Apache-2.0)
# and the words of CPython's own modules.
"""


def train(models: Path) -> None:
    english, (comments, code) = _english(models), _programming()
    ranks = dict.fromkeys(comments, len(english)) | {term: at for at, term in enumerate(english)}
    for at, term in enumerate(term for term in code if term in ranks):
        ranks[term] = min(ranks[term], CODE_RANK_FACTOR * at)
    listed = sorted(ranks, key=lambda term: (ranks[term], term))
    Path(WORDS_FILE).write_text(HEADER + "\n".join(listed) + "\n", "utf-8")


def _english(models: Path) -> list[str]:
    """The encoder's vocabulary is in order of frequency."""
    ids = json.loads((models / "tokenizer.json").read_bytes())["model"]["vocab"]
    whole = (word for word in sorted(ids, key=ids.get) if re.fullmatch("[a-z]{2,}", word))
    return list(dict.fromkeys(stem(word) for word in whole if word not in STOP_WORDS))


def _programming() -> tuple[list[str], list[str]]:
    """Return the words of several modules' comments, and all terms, the most widespread first."""
    comments: Counter[str] = Counter()
    code: Counter[str] = Counter()
    for path in Path(sysconfig.get_path("stdlib")).rglob("*.py"):
        if not {"site-packages", "test", "encodings"}.intersection(path.parts):
            source = path.read_text("utf-8", "replace")
            prose = "\n".join(re.findall(r'# .*|"""[^"]*"""', source))
            comments.update(set(map(stem, re.findall(r"(?<= )[a-z]{2,}(?=[ ,\n])", prose))))
            code.update(set(terms(source)))
    common = [term for term, files in comments.items() if files >= MIN_FILES]
    return common, sorted(code, key=lambda term: (-code[term], term))
