"""Which memories a prompt calls for. One sign of relevance is chance; it takes two."""

import sqlite3
from math import log

from memlora.retrieval.search import Query, count_current, frequencies, ranked
from memlora.words import is_cjk

MAX_RECALLED = 4
CANDIDATES = 24
# The rarest terms are searched until they would find this many memories.
MAX_POSTINGS = 500
# What a match is worth in the memory's own words, among its related terms, and in its evidence.
OWN, RELATED, CONTEXT = 1.0, 0.7, 0.45
# A memory that scores under this share of the best is left out.
NEAR_BEST = 0.55

# Terms of any request, whatever it is about.
_CHATTER = frozenset(
    """add after already always another any anything ask back before better brb but change check
    cool continu done dont else explain fine fix get give go going good great help hey hi im instead
    ive know like lol look make mean more much need never new next nice no not off one other out
    over put quick right same say see set show something still sure take tell thank thing think
    thx today try use want way well work writ write yeah yep yes
    一下 一个 什么 怎么 多少 现在 可以 我们 这个 那个 帮我 是多 是什 么时 时候 是不 不是 好的 继续 谢谢 还是 已经 没有 需要 应该
    用什 用的 的是 能不 不能 一次 来着""".split()  # noqa: SIM905
)


class Match:
    """What one memory shares with the prompt."""

    def __init__(self, memory: sqlite3.Row, query: Query, rarity: dict[str, float]) -> None:
        self.memory = memory
        self.worth: dict[str, float] = {}
        for worth, column in ((CONTEXT, "context"), (RELATED, "related"), (OWN, "own")):
            held = set(memory[column].split())
            shared = [term for term in rarity if term in held]
            shared += [term for pair in query.pairs.keys() & held for term in query.pairs[pair]]
            self.worth |= {term: worth for term in shared if term in rarity}
        self.named = not {*rarity, *query.pairs}.isdisjoint(memory["names"].split())
        self.score = sum(worth * rarity[term] for term, worth in self.worth.items())
        self.coverage = self.score / sum(rarity.values())

    def signs(self) -> float:
        """Each shared word is a sign. So is naming a name, or covering much of the prompt."""
        shared = sum(worth * _share_of_a_word(term) for term, worth in self.worth.items())
        return shared + self.named + 2 * self.coverage


def relevant(db: sqlite3.Connection, prompt: str) -> list[sqlite3.Row]:
    query = Query(prompt)
    topical = [term for term in query.terms if _is_topical(term)]
    counts = frequencies(db, [*topical, *query.pairs]) if topical else {}
    if not counts:
        return []
    total = count_current(db)
    rarity = {term: _rarity(counts.get(term, (0, 0))[0], total) for term in topical}
    searched = _affordable(counts)
    found = ranked(db, searched, CANDIDATES)
    if len(found) == CANDIDATES:
        found += ranked(db, searched, CANDIDATES // 3, prohibitions=True)
    matches = [
        Match(memory, query, rarity) for memory in {row["id"]: row for row in found}.values()
    ]
    needed = 2 + _allowance_for_chance(len(topical), total)
    passed = sorted((m for m in matches if m.signs() >= needed), key=lambda m: -m.score)
    return [m.memory for m in passed[:MAX_RECALLED] if m.score >= NEAR_BEST * passed[0].score]


def _is_topical(term: str) -> bool:
    is_kana = "\u3040" <= min(term) and max(term) < "\u30a0"
    return term not in _CHATTER and not is_kana and (len(term) > 1 or is_cjk(term))


def _share_of_a_word(term: str) -> float:
    if is_cjk(term):  # Bigrams overlap, so one word can yield several.
        return 0.8
    return 0.5 if term[0].isdigit() else 1


def _rarity(holding: int, total: int) -> float:
    """An inverse document frequency that stays sane in a store of three memories."""
    return log(1 + (total + 30) / (max(holding, 1) + 1))


def _affordable(counts: dict[str, tuple[int, int]]) -> list[str]:
    chosen, postings = [], 0
    for term in sorted(counts, key=lambda term: counts[term][1]):
        postings += counts[term][1]
        if chosen and postings > MAX_POSTINGS:
            break
        chosen.append(term)
    return chosen


def _allowance_for_chance(terms: int, total: int) -> float:
    """A long prompt shares words with something by chance."""
    return max(0.0, log(terms / 8))
