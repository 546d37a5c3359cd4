"""What a statement allows. A later "X is fine in Y" is an exception to an earlier "never X"."""

import re

from memlora.analysis.bans import ALLOWS, Ban
from memlora.analysis.clauses import clauses
from memlora.analysis.phrases import phrases

_THING_IS_ALLOWED = re.compile(
    r"(?:\b(?:is|are)|'s|'re) (?:(?!not|never)\w+ )?(?:allowed|fine|ok|okay|all ?right|permitted"
    r"|acceptable|welcome|exempt|fair game|back on)\b|\b(?:is|are) no longer (?:banned|forbidden)"
    r"|随便用|可以用了|解禁|放开|(?:使って|でも)(?:も)?(?:いい|よい|良い|OK|大丈夫|構いません)",
    re.IGNORECASE,
)
_MAY_USE = re.compile(
    r"(?:\b(?:can|may|free to|ok to|fine to)(?: now)? (?:use|add|import|call|run|write)"
    r"|^go ahead and use|(?<!不)(?:可以|允许)(?:使?用)?)(?! only)",
    re.IGNORECASE,
)
_PLACE = re.compile(r"\b(?:in|inside|within|under|for) (.+)")
_DOUBT = re.compile(r"\b(?:only|not|never|no(?! longer)|nothing|if)\b|n't|只|不", re.IGNORECASE)


def permissions(text: str) -> list[Ban]:
    found = []
    for clause in clauses(text):
        if _DOUBT.search(clause):
            continue
        if cue := _THING_IS_ALLOWED.search(clause):
            place = _PLACE.search(clause, cue.end())
            found.append(phrases(clause[: cue.start()])[-1:] + phrases(place[1] if place else "")[:1])
        elif cue := _MAY_USE.search(clause):
            found.append(phrases(clause[: cue.start()])[-1:] + phrases(clause[cue.end() :])[:2])
    return [Ban(allowed, [], [], ALLOWS) for allowed in found if allowed]
