"""Write the list of everyday words: `python -m training.everyday_words MODELS`.

Recall and the guard take any word outside it for a name, which says more than a word does.
"""

import json
import re
import sys
import sysconfig
from collections import Counter
from pathlib import Path

from memlora import analysis

MIN_FILES = 5
HEADER = """\
# Written by training/everyday_words.py: the whole words in the vocabulary of
# all-MiniLM-L6-v2 (Apache-2.0), and words in the comments of several of CPython's own modules.
"""


def english(models: Path) -> set[str]:
    vocabulary = json.loads((models / "tokenizer.json").read_bytes())["model"]["vocab"]
    return set(vocabulary)


def programming() -> set[str]:
    files: Counter[str] = Counter()
    for path in Path(sysconfig.get_path("stdlib")).rglob("*.py"):
        if not {"site-packages", "test"}.intersection(path.parts):
            prose = re.findall(r'# .*|"""[^"]*"""', path.read_text("utf-8", "replace"))
            files.update(set(re.findall(r"(?<= )[a-z]+(?=[ ,\n])", "\n".join(prose))))
    return {word for word, count in files.items() if count >= MIN_FILES}


if __name__ == "__main__":
    found = english(Path(sys.argv[1])) | programming()
    listed = sorted(word for word in found if re.fullmatch("[a-z]{2,}", word))
    target = Path(analysis.__file__).with_name("everyday.txt")
    target.write_text(HEADER + "\n".join(listed) + "\n", "utf-8")
