"""How extraction's CPU time grows on hostile text: `python -m benchmarks.extraction_speed`.

Each ratio is the time for eight times the text. Linear is 8; quadratic is 64.
"""

import json
import time

from memlora.conversation import Message
from memlora.extraction.facts import Extractor, Fact
from memlora.models.extractor import load_extractor

SMALL, GROWTH = 4_000, 8
# Each is repeated: marks that never close, and units that lean on their neighbours.
SHAPES = (
    *("`", "*", "(", "[", " ", "\n", "1", "a", "a/", "a.", "「", "，", '"""', "|", "-", "ok "),
    *("a, ", "**a ", "](", "e.g. ", "x:\n", "- a\n", "# a\n", "1. use x\n", "a or ", "I tried "),
    *("never use it. ", "forget ", "Option A: x\n", "I'd go with option 9. ", "rules:\n- no x y\n"),
)


def extract_all(extractor: Extractor, text: str) -> list[Fact]:
    """Put the text in both speakers' mouths, and accept it as a proposal in every way."""
    said, offered = Message("1", "s", "user", text, 1), Message("2", "s", "assistant", text, 2)
    facts = extractor.extract(said, []) + extractor.extract(offered, [said])
    for reply in ("yes", "option 2", "use x then"):
        facts += extractor.extract(Message("3", "s", "user", reply, 3), [said, offered])
    return facts


def _seconds(extractor: Extractor, shape: str, size: int) -> float:
    began = time.process_time()
    extract_all(extractor, shape * (size // len(shape)))
    return time.process_time() - began


def growth(shape: str) -> float:
    extractor = load_extractor(None)
    return _seconds(extractor, shape, GROWTH * SMALL) / _seconds(extractor, shape, SMALL)


if __name__ == "__main__":
    ratios = {shape: round(growth(shape), 1) for shape in SHAPES}
    print(json.dumps({"worst": max(ratios.values()), "ratios": ratios}, ensure_ascii=False))
