"""How surely one change breaks one ban."""

from memlora.analysis.bans import (
    ALLOWS,
    ALTERS,
    CONCEPT,
    NAME,
    PLAIN,
    REMOVES,
    RETRIES,
    RUNS,
    Ban,
    Phrase,
    Word,
    rank_of,
)
from memlora.retrieval.guard.changes import CREATE, DELETE, RUN
from memlora.retrieval.guard.statements import COMMAND, Reading, Statement

CLEAR, SUSPECT, BREACH = 0, 1, 2
MAX_STATEMENTS_TRIED = 40
# The share of a phrase's weight that must be found for the phrase to count.
ENOUGH = 0.6
# A linter's setting names the very thing that it keeps out.
_ENFORCING = frozenset(("ban", "disallow", "forbid", "forbidden", "norestrict"))


def judge(ban: Ban, reading: Reading) -> int:
    if ban.act in (ALTERS, REMOVES):
        return _judge_path(ban, reading)
    anchors = ban.triggers()
    touching = [
        (len(anchors & statement.added), at)
        for at, statement in reading.statements.items()
        if not anchors.isdisjoint(statement.added)
    ]
    likeliest = [at for _, at in sorted(touching, reverse=True)[:MAX_STATEMENTS_TRIED]]
    verdicts = [_judge_statement(ban, reading.statements[at], reading, at) for at in likeliest]
    verdict = max(verdicts, default=CLEAR)
    if verdict and _was_there(ban, reading) >= sum(map(bool, verdicts)):
        return CLEAR
    return verdict


def _was_there(ban: Ban, reading: Reading) -> int:
    """Count the removed statements that broke the ban: rewording one adds no breach."""
    return sum(
        all(_found(phrase, gone.whole | reading.place) for phrase in ban.phrases)
        for gone in reading.removed()[:MAX_STATEMENTS_TRIED]
    )


def _judge_path(ban: Ban, reading: Reading) -> int:
    (target,) = ban.phrases
    if reading.action == RUN or (ban.act == REMOVES and reading.action != DELETE):
        return CLEAR
    if _any_sign(ban.unless, reading.place) or not _found(target, reading.place):
        return CLEAR
    # "Never change a migration" leaves room for a new one; "never touch vendor/" does not.
    if reading.action == CREATE and rank_of(target) < NAME:
        return CLEAR
    missed = [phrase for phrase in ban.scope if not _found(phrase, reading.place)]
    if any(rank_of(phrase) == NAME for phrase in missed):
        return CLEAR
    return SUSPECT if missed else BREACH


def _judge_statement(ban: Ban, statement: Statement, reading: Reading, at: int) -> int:
    here = statement.whole | reading.place
    if _any_sign(ban.unless, here) or not _ENFORCING.isdisjoint(statement.whole - reading.place):
        return CLEAR
    around = here | reading.nearby(at)
    anywhere = around | reading.elsewhere()
    if not any(_found(phrase, statement.added, anywhere) for phrase in ban.phrases):
        return CLEAR
    found = [_found(phrase, here, anywhere) for phrase in ban.phrases]
    strength = sum(_strength(words, statement.invokes()) for words in found)
    missed = [phrase for phrase, words in zip(ban.phrases, found, strict=True) if not words]
    if ban.act == RETRIES:
        return _judge_retry(ban, statement, reading, strength, anywhere)
    if ban.act == ALLOWS:
        return CLEAR if missed else BREACH
    if ban.act == RUNS:
        return CLEAR if missed else BREACH if COMMAND in statement.whole else SUSPECT
    if missed:
        return _judge_partial(ban, missed, strength, around, anywhere)
    in_scope = all(_found(phrase, anywhere) for phrase in ban.scope)
    return BREACH if strength >= NAME + (not in_scope) else int(strength >= CONCEPT)


def _judge_partial(
    ban: Ban, missed: list[Phrase], strength: int, around: set[str], anywhere: set[str]
) -> int:
    """A missing name or concept clears the change; a missing plain word may just be unspelled."""
    if strength < CONCEPT:
        return CLEAR
    has_name = NAME in map(rank_of, ban.phrases)
    if has_name and all(_found(phrase, around) for phrase in missed):
        return BREACH
    absent = [phrase for phrase in missed if not _found(phrase, anywhere)]
    if not absent:
        return int(has_name and CONCEPT not in map(rank_of, missed))
    return int(len(absent) == 1 and rank_of(absent[0]) == PLAIN and strength >= NAME)


def _judge_retry(
    ban: Ban, statement: Statement, reading: Reading, strength: int, anywhere: set[str]
) -> int:
    if any(_found(phrase, anywhere) for phrase in ban.scope):
        return BREACH if strength >= NAME else SUSPECT
    if strength >= NAME and (not ban.scope or statement.brings_in()):
        return BREACH
    if strength < CONCEPT or _found(ban.phrases[0], reading.had()):
        return CLEAR
    return int(strength >= NAME or not ban.scope)


def _strength(found: list[Word], invoked: set[str]) -> int:
    """A plain word that is called or imported is a name: `moment`, `eval`."""
    return sum(NAME if _any_sign(signs, invoked) else rank for rank, signs in found)


def _found(phrase: Phrase, terms: set[str], around: set[str] | None = None) -> list[Word]:
    """Return the words that show the phrase. Those before its last may come from `around`."""
    for option in phrase:
        hits = [word for word in option if _any_sign(word[1], terms)]
        if not hits:
            continue
        *modifiers, head = option
        credited = [word for word in modifiers if _any_sign(word[1], around or terms)]
        weight = sum(rank for rank, _ in credited) + (head[0] + 1 if head in hits else 0)
        if weight >= ENOUGH * (sum(rank for rank, _ in option) + 1):
            return hits
    return []


def _any_sign(signs: list[str], terms: set[str]) -> bool:
    return any(
        sign in terms or ("&" in sign and terms.issuperset(sign.split("&"))) for sign in signs
    )
