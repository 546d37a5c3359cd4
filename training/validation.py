"""What a block and an inbox would hold after each life, before restatements are merged."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from memlora import kinds
from memlora.extraction.facts import HISTORY_MESSAGES, Fact
from memlora.extraction.rating import Classifier
from memlora.extraction.selection import Selector
from training.lives import Life

INBOX = 200


def extracted(classifier: Classifier, life: Life) -> Iterator[Fact]:
    selector = Selector(classifier)
    for session in life.sessions:
        messages = [turn.message for turn in session]
        for at, message in enumerate(messages):
            yield from selector.extract(message, messages[max(0, at - HISTORY_MESSAGES) : at])


def tally(life: Life, facts: Sequence[Fact]) -> Counter[str]:
    distinct = list({fact.text: fact for fact in facts if fact.type != kinds.RETRACTION}.values())
    heard = [life.fact_of(fact.text) for fact in distinct if fact.trust == kinds.HEARD]
    sure = [life.fact_of(fact.text) for fact in distinct if fact.standing]
    inbox = sorted(distinct, key=lambda fact: -fact.score)[:INBOX]
    listed = {fact["id"] for each in inbox if (fact := life.fact_of(each.text))}
    standing = {fact["id"] for fact in life.facts if fact["grade"] == "S"}
    return Counter(
        lives=1,
        heard=len(heard),
        true=sum(map(bool, heard)),
        sure=len(sure),
        sure_true=sum(map(bool, sure)),
        candidates=len(distinct) - len(heard),
        standing=len(standing),
        listed=len(listed & standing),
    )


def validate(without: Mapping[int, Classifier], lives: Sequence[Life]) -> dict[str, float]:
    """Score each life by the classifier that was trained without its fold."""
    left_out = [life for life in lives if life.fold in without]
    total = sum(
        (tally(life, list(extracted(without[life.fold], life))) for life in left_out), Counter()
    )
    return {
        "heard": round(total["heard"] / total["lives"], 1),
        "true": round(total["true"] / max(total["heard"], 1), 3),
        "standing": round(total["sure"] / total["lives"], 1),
        "standing_true": round(total["sure_true"] / max(total["sure"], 1), 3),
        "candidates": round(total["candidates"] / total["lives"]),
        "inbox": round(total["listed"] / total["standing"], 3),
    }
