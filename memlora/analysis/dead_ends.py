"""What a dead end says was tried: not its symptoms, and not what replaced it."""

import re

from memlora.analysis.bans import NAME, RETRIES, Ban, Phrase, rank_of
from memlora.analysis.clauses import clauses
from memlora.analysis.phrases import phrases

_TRIED = re.compile(
    r"\b(?:tried|tested|trialled|attempted|prototyped|spiked|evaluated|benchmarked|set up"
    r"|experimented with|(?:started|began) with|first (?:pass|attempt|version) used|(?:gave|given|giving|give) up on|abandon(?:ed|ing)?"
    r"|(?:i|we|i've|we've|i'm|we're|have|so) (?:first |also |had )?(?:dropp|remov|revert|scrapp"
    r"|ditch|us|reject)(?:ed|ing)|(?:ripped|backed|ruled|took|taken|pulled) out|stopped using"
    r"|done with|moved (?:off|away from)|(?:don't|do not|never) (?:use|retry|try)|no more"
    r"|(?:i|we) (?:first|initially|originally)(?: \w+ed| built| wrote)?)\b|试过|试了|尝试|放弃了?|弃用|不再用|别再用",
    re.IGNORECASE,
)
_FAILED = re.compile(
    r"\b(?:is|are|was|were|isn't|aren't|wasn't|has|have|had|does|do|did|doesn'?t|don'?t|didn'?t"
    r"|can'?t|cannot|couldn't|won'?t|would|will|fail(?:s|ed)|broke|breaks|flopped|went|turned out"
    r"|caus(?:es|ed)|made|makes|kept|keeps|cost|costs|took|takes|gave|crash(?:es|ed)|we|i|it|they"
    r"|ran|hit|lost|hid|shrank|blew|ate|left|got|froze|fell)\b|(?<=\w\w\w )(?<!the )[a-z]+ed(?: |$)"
    r"|不行|不可行|行不通|太|会|を試|は(?!じ)|だと|やめ|断念|諦め",
    re.IGNORECASE,
)
_REPLACEMENT = re.compile(
    r"\b(?:instead(?! of)|now|switch(?:ed|ing)? to|mov(?:ed|ing) to|went with|go(?:ing)? with"
    r"|back to|stick(?:ing)? (?:to|with)|replaced (?:it|them)|^use|we use)\b"
    r"|改用|换成|换回|改回|现在|代わりに|に切り替え|に変更|にしました",
    re.IGNORECASE,
)
_OTHER_HALF = re.compile(
    r"\b(?:in favou?r of|instead of|rather than|and (?:\w+ed|gave|got))\b.*|(?<=`) with .*"
)
_PLAINLY_FAILED = re.compile(
    r"\b(?:i|we)(?:'ve)? (?:\w+ )?tried\b.{1,300}\b(?:but|and it|so)\b|试过|を試し", re.IGNORECASE
)
_PURPOSE = re.compile(r"^(?:for|on|in|at|even|with|after|separately|also|first)\b", re.IGNORECASE)


def tells_of_a_failure(text: str) -> bool:
    """Recognise a dead end that was filed as something else."""
    return bool(_PLAINLY_FAILED.search(text))


def dead_end_bans(text: str) -> list[Ban]:
    parts = [_OTHER_HALF.sub("", clause) for clause in clauses(text)]
    parts = [clause for clause in parts if not _REPLACEMENT.search(clause)] or parts[:1]
    attempts = [found for clause in parts if (found := _attempt(clause))]
    if not attempts:
        subjects = (_subject(clause) for clause in parts if not _is_preamble(clause, parts))
        attempts = [(found, []) for found in subjects if found][:1]
    preamble = phrases(parts[0]) if parts and _is_preamble(parts[0], parts) else []
    return [ban for thing, purpose in attempts for ban in _bans(thing, purpose + preamble)]


def _attempt(clause: str) -> tuple[list[Phrase], list[Phrase]] | None:
    """Return the object of "we tried", and the purpose that was named before it."""
    found = _TRIED.search(clause)
    if not found:
        return None
    before, after = phrases(clause[: found.start()]), _subject(clause[found.end() :])
    return (after, before) if after else None


def _subject(clause: str) -> list[Phrase]:
    """Return what comes before the verdict; in unspaced text, a name may come after it."""
    subject, whole = phrases(_FAILED.split(clause, maxsplit=1)[0]), phrases(clause)
    is_unspaced = not clause.isascii() and NAME not in map(rank_of, subject)
    return whole if is_unspaced and NAME in map(rank_of, whole) else subject


def _is_preamble(clause: str, parts: list[str]) -> bool:
    return len(parts) > 1 and bool(_PURPOSE.match(clause)) and len(clause.split()) <= 5


def _bans(thing: list[Phrase], purpose: list[Phrase]) -> list[Ban]:
    """The most telling phrase is what was tried; the others say what for."""
    tried = max(thing[:3], key=lambda phrase: rank_of(phrase) == NAME)
    scope = [phrase for phrase in thing + purpose if phrase is not tried]
    bans = [Ban([tried], scope, [], RETRIES)]
    for option in tried:
        # "Opus enclosures" may show as `opus` alone; the other words then say what for.
        telling = max(option, key=lambda word: word[0])
        others = [[[word]] for word in option if word is not telling]
        if others:
            bans.append(Ban([[[telling]]], others + scope, [], RETRIES))
    return bans
