"""How surely one change breaks one ban."""

from memlora.retrieval.guard.bans import (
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
    triggers,
)
from memlora.retrieval.guard.changes import CREATE, DELETE, RUN
from memlora.retrieval.guard.statements import COMMAND, Reading, Statement

CLEAR, SUSPECT, BREACH = 0, 1, 2
MAX_STATEMENTS_TRIED = 40
# The share of a phrase's weight that must be found for the phrase to count.
ENOUGH = 0.6


def judge(ban: Ban, reading: Reading) -> int:
    if ban.act in (ALTERS, REMOVES):
        return _judge_path(ban, reading)
    anchors = set().union(*map(triggers, ban.phrases))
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
    if _any_sign(ban.unless, here):
        return CLEAR
    around = here | reading.nearby(at)
    anywhere = around | reading.elsewhere()
    found = [_found(phrase, here, anywhere) for phrase in ban.phrases]
    if not any(_found(phrase, statement.added, anywhere) for phrase in ban.phrases):
        return CLEAR
    invoked = statement.invokes()
    strength = sum(_strength(words, invoked) for words in found)
    if ban.act == RETRIES:
        return _judge_retry(ban, statement, strength, anywhere)
    missed = [phrase for phrase, words in zip(ban.phrases, found, strict=True) if not words]
    if missed:
        verdict = _judge_partial(missed, strength, around, anywhere)
    else:
        in_scope = all(_found(phrase, anywhere) for phrase in ban.scope)
        verdict = BREACH if strength >= NAME + (not in_scope) else int(strength >= CONCEPT)
    if _any_sign(ban.remedies, statement.whole) and strength < 2 * NAME:
        verdict -= 1
    if ban.act == RUNS and COMMAND not in statement.whole:
        verdict = min(verdict, SUSPECT)
    return max(verdict, CLEAR)


def _judge_partial(
    missed: list[Phrase], strength: int, around: set[str], anywhere: set[str]
) -> int:
    """A missing name or concept clears the change; a missing plain word may just be unspelled."""
    if all(_found(phrase, around) for phrase in missed):
        return BREACH if strength > NAME else int(strength >= CONCEPT)
    absent = [phrase for phrase in missed if not _found(phrase, anywhere)]
    if not absent:
        return int(strength >= NAME)
    return int(len(absent) == 1 and rank_of(absent[0]) == PLAIN and strength >= NAME)


def _judge_retry(ban: Ban, statement: Statement, strength: int, anywhere: set[str]) -> int:
    same_purpose = any(_found(phrase, anywhere) for phrase in ban.scope)
    if strength >= NAME:
        return BREACH if same_purpose or not ban.scope or statement.brings_in() else SUSPECT
    if same_purpose:
        return BREACH if strength >= CONCEPT else SUSPECT
    return int(strength >= CONCEPT and not ban.scope)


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
