"""Scores a judge by what users would see: the memories left after a project's history."""

from collections import Counter
from collections.abc import Callable

from memlora import kinds
from memlora.extraction.standing import ME, Standing, Statement
from training.histories import History

# Given the places of an older and a newer statement in the history, returns the verdict.
Verdicts = Callable[[int, int], str]


def tally(history: History, verdicts: Verdicts) -> Counter[str]:
    """Judge every pair, which gives more chances to err than the index's candidates would."""
    standing = Standing()
    heard: list[Statement] = []
    counts: Counter[str] = Counter(statements=len(history.statements))
    for new, said in enumerate(history.statements):
        claim = said.claim
        links = [(older, verdicts(old, new)) for old, older in enumerate(heard)]
        counts["conflicts"] += any(verdict == kinds.CONFLICTS for _, verdict in links)
        heard.append(Statement(str(new), new, claim.type, claim.text, claim.authority, ME, 1.0))
        standing.hear(heard[-1], [link for link in links if link[1] != kinds.UNRELATED])

    last = {said.topic: said for said in history.statements}
    facts: dict[tuple[str, str], list[Statement]] = {}
    for said, statement in zip(history.statements, heard, strict=True):
        if said.claim.type != kinds.RETRACTION and (said.sure or said.value):
            facts.setdefault((said.topic, said.value), []).append(statement)
    for (topic, value), statements in facts.items():
        homes = {standing.memory_of[statement.id] for statement in statements}
        current = [memory for memory in homes if memory.status == kinds.CURRENT]
        shown = [memory for memory in current if memory.wording in statements]
        if value != last[topic].value:
            counts.update(replaced=1, stale=bool(shown))
        else:
            counts.update(true=1, retired=not current, merged=bool(current) and not shown)
            counts.update(restatements=len(statements) - 1, repeats=max(0, len(shown) - 1))
    return counts


def figures(counts: Counter[str]) -> dict[str, float]:
    ratios = {
        "wrongly_retired": ("retired", "true"),
        "worded_by_another": ("merged", "true"),
        "stale": ("stale", "replaced"),
        "unmerged": ("repeats", "restatements"),
        "for_review": ("conflicts", "statements"),
    }
    shares = {name: round(counts[a] / (counts[b] or 1), 3) for name, (a, b) in ratios.items()}
    return shares | {"true_facts": counts["true"], "replaced_facts": counts["replaced"]}
