"""What a dead end says was tried: not its symptoms, and not what replaced it."""

import re

from memlora.analysis.bans import NAME, RETRIES, Ban, Phrase, kind_of
from memlora.analysis.clauses import clauses
from memlora.analysis.phrases import phrases

_TRIED = re.compile(
    r"\b(?:tried|tested|trialled|attempted|prototyped|spiked|evaluated|benchmarked|set up"
    r"|experimented with|gave(?=.{1,60} a (?:go|try|shot))"
    r"|(?:started|began) (?:out )?with|first (?:pass|attempt|version) used"
    r"|(?:gave|given|giving|give) up on|abandon(?:ed|ing)?"
    r"|went with(?=.{1,60} (?:first|initially))"
    r"|(?:i|we|i've|we've|i'm|we're|have|so) (?:first |also |had )?(?:dropp|remov|revert|scrapp"
    r"|ditch|us|reject)(?:ed|ing)|(?:ripped|backed|ruled|took|taken|pulled) out|stopped using"
    r"|done with|(?:moved|switched|migrated) (?:off|away from|from)|^(?:i|we) had|replaced"
    r"|(?:don't|dont|do not|never) (?:use|retry|try|suggest|go back to)|no more|^forget"
    r"|(?:i|we) (?:first|initially|originally)(?: \w+ed| built| wrote)?)\b"
    r"|试过|试了|尝试|放弃了?|弃用|不再用|别再用|不要再用|(?:之前|原来|最初|一开始|原先)是?用|最初は?",
    re.IGNORECASE,
)
_FAILED = re.compile(
    r"\b(?:is|are|was|were|isn't|aren't|wasn't|has|have|had|does|do|did|doesn'?t|don'?t|didn'?t"
    r"|can'?t|cannot|couldn't|won'?t|would|will|fail(?:s|ed)|broke|breaks|flopped|went|turned out"
    r"|caus(?:es|ed)|made|makes|kept|keeps|cost|costs|took|takes|gave|crash(?:es|ed)|we|i|it|they"
    r"|ran|hit|lost|hid|shrank|blew|ate|left|got|froze|fell|cut)\b"
    r"|(?<=\w\w\w )(?<!the )[a-z]+ed(?: |$)"
    r"|不行|不可行|行不通|太|会|试过|を試|は(?!じ)|だと|やめ|断念|諦め",
    re.IGNORECASE,
)
_REPLACEMENT = re.compile(
    r"\b(?:instead(?! of)|now|switch(?:ed|ing)? to|mov(?:ed|ing) to|go(?:ing)? with"
    r"|went with(?!.{1,60} (?:first|initially))|(?<!go )back to|reverted to"
    r"|stay(?:ing)? (?:on|with)"
    r"|stick(?:ing)? (?:to|with)|replaced (?:it|them|that)|^use|we use|(?:fixed|solved) (?:it|that)"
    r"|(?:it|them) (?:out )?for|only$|works fine|does the job|handles it)\b"
    r"|改用|改成|换成|换回|改回|现在|代わりに|に切り替え|に変更|にしました|現在は",
    re.IGNORECASE,
)
_PLAINLY_FAILED = re.compile(
    r"\btried\b.{1,300}\b(?:but|and it|so|too)\b"
    r"|\b(?:gave up on|dead end|(?:moved|switched) away)\b"
    r"|试过|を試し",
    re.IGNORECASE,
)
# What follows is the other half of a comparison.
_SWAP = re.compile(r"\b(?:from|replaced) .{1,80}? (?:to|with)\b|\bin favou?r of\b", re.IGNORECASE)
_OUTCOME = re.compile(r"\b(?:instead of|rather than|and (?:\w+ed|gave|got|lost))\b.*")
_PRONOUN = re.compile(r"^ (?:it|this|that|them)\b")
_PURPOSE = re.compile(r"^(?:for|on|in|at|even|with|after|separately|also|first)\b", re.IGNORECASE)


def tells_of_a_failure(text: str) -> bool:
    """Recognise a dead end that was filed as something else."""
    return bool(_PLAINLY_FAILED.search(text))


def dead_end_bans(text: str) -> tuple[list[Ban], list[str]]:
    """Return the bans, and the clauses that say what is done now."""
    parts, instead = [], []
    for clause in clauses(text):
        swap = _SWAP.search(clause)
        if swap:
            parts.append(clause[: swap.end()])
            instead.append(clause[swap.end() :])
        else:
            (instead if _REPLACEMENT.search(clause) else parts).append(_OUTCOME.sub("", clause))
    if not parts:
        parts, instead = instead[:1], instead[1:]
    attempts = [found for clause in parts if (found := _attempt(clause))]
    if not attempts:
        subjects = (_subject(clause) for clause in parts if not _is_preamble(clause, parts))
        attempts = [(subject, list[Phrase]()) for subject in subjects if subject][:1]
    preamble = phrases(parts[0]) if parts and _is_preamble(parts[0], parts) else []
    return [ban for thing, purpose in attempts for ban in _bans(thing, purpose + preamble)], instead


def _attempt(clause: str) -> tuple[list[Phrase], list[Phrase]] | None:
    """Return the object of "we tried", and the purpose that was named before it."""
    found = _TRIED.search(clause)
    if not found:
        return None
    before, after = (
        phrases(clause[: found.start()]),
        _subject(_PRONOUN.sub("", clause[found.end() :])),
    )
    return (after, before) if after else None


def _subject(clause: str) -> list[Phrase]:
    """Return what comes before the verdict; in unspaced text, a name may come after it."""
    subject, whole = phrases(_FAILED.split(clause, maxsplit=1)[0]), phrases(clause)
    is_unspaced = not clause.isascii() and NAME not in map(kind_of, subject)
    return whole if is_unspaced and NAME in map(kind_of, whole) else subject


def _is_preamble(clause: str, parts: list[str]) -> bool:
    return len(parts) > 1 and bool(_PURPOSE.match(clause)) and len(clause.split()) <= 5


def _bans(thing: list[Phrase], purpose: list[Phrase]) -> list[Ban]:
    """What was tried is the first phrase or the first name; the others say what for."""
    named = max(thing[:3], key=lambda phrase: kind_of(phrase) == NAME)
    return [
        Ban(RETRIES, [tried], purposes=[other for other in thing + purpose if other is not tried])
        for tried in ([named] if named is thing[0] else [named, thing[0]])
    ]
