"""From a memory's text to all that the guard needs of it."""

from memlora import kinds
from memlora.analysis.bans import DEMANDS, NAME, RETRIES, WRITES, Ban, Stance, Word, words_in
from memlora.analysis.clauses import without_sentence_case
from memlora.analysis.dead_ends import dead_end_bans, tells_of_a_failure
from memlora.analysis.permissions import permissions
from memlora.analysis.phrases import phrases
from memlora.analysis.rules import may_ban, rule_bans

MAX_OTHER_WORDS = 12
# A trigger outside what is banned must tell at least this much, and then counts half.
LEAST_OTHER_WEIGHT = 0.45


def stance_of(kind: str, text: str) -> Stance | None:
    """Return None for a decision or a preference that rules nothing out."""
    is_dead_end = kind == kinds.DEAD_END or tells_of_a_failure(text)
    is_worth_reading = is_dead_end or kind == kinds.HARD or may_ban(text)
    analyse = dead_end_bans if is_dead_end else rule_bans
    bans, wanted = analyse(text) if is_worth_reading else ([], [])
    if kind in (kinds.HARD, kinds.DEAD_END):
        bans = bans or [Ban(RETRIES if is_dead_end else WRITES, [])]
    else:
        bans = [ban for ban in bans if ban.act != DEMANDS]
    bans += permissions(text)
    if not bans:
        return None
    used = words_in([p for ban in bans for p in ban.things + ban.places + ban.purposes])
    instead = _new(words_in([phrase for clause in wanted for phrase in phrases(clause)]), used)
    # In "no print, use the logger", printing is no way to comply, though it is a kind of logging.
    banned = {sign for _, _, signs in used for sign in signs}
    instead = [_without(word, banned) for word in instead]
    rest = _new(words_in(phrases(without_sentence_case(text))), used + instead)
    return Stance(bans, instead, rest)


def trigger_weights(stance: Stance) -> dict[str, float]:
    """Return the terms that make a change worth judging, each with how much it tells."""
    others = words_in([p for ban in stance.bans for p in ban.places + ban.purposes])
    others += stance.instead + [word for word in stance.rest if word[0] == NAME]
    weighted = [(weight / 2, signs) for _, weight, signs in others if weight >= LEAST_OTHER_WEIGHT]
    things = words_in([phrase for ban in stance.bans for phrase in ban.things])
    weighted += [(weight, signs) for _, weight, signs in things]
    return {sign.partition("&")[0]: weight for weight, signs in sorted(weighted) for sign in signs}


def _without(word: Word, unwanted: set[str]) -> Word:
    kind, weight, (name, *signs) = word
    return kind, weight, [name, *(sign for sign in signs if sign not in unwanted)]


def _new(words: list[Word], known: list[Word]) -> list[Word]:
    seen = {signs[0] for _, _, signs in known}
    found = {word[2][0]: word for word in words if word[2][0] not in seen}
    return sorted(found.values(), key=lambda word: -word[1])[:MAX_OTHER_WORDS]
