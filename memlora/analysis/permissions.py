"""What a statement allows. A later "X is fine in Y" is an exception to an earlier "never X"."""

from memlora.analysis.bans import ALLOWS, Ban
from memlora.analysis.clauses import clauses
from memlora.analysis.phrases import phrases
from memlora.analysis.prohibitions import cue

_THING_IS_ALLOWED = cue(
    r"(?:\b(?:is|are)|'s|'re) (?:(?!not|never)\w+ )?(?:allowed|fine|ok|okay|all ?right|permitted"
    r"|acceptable|welcome|exempt|fair game|back on)\b|\b(?:is|are) no longer (?:banned|forbidden)"
    r"|\b(?:ban|rule|restriction) (?:is |was )?(?:lifted|gone|over|dropped)|\ballowed (?=now|again)"
    r"|随便用|可以用了|解禁|放开|(?:使って|でも)(?:も)?(?:いい|よい|良い|OK|大丈夫|構いません)"
)
_MAY_USE = cue(
    r"(?:\b(?:can|may|free to|ok to|fine to)(?: now)? (?:use|add|import|call|run|write)"
    r"|^go ahead and use|\blift(?:ed|ing)? the (?:ban|rule) on"
    r"|(?<!不)(?:可以使?用|允许(?:使?用)?))(?! only)"
)
_PLACE = cue(r"\b(?:in|inside|within|under|for) (.+)")
_DOUBT = cue(r"\b(?:only|not|never|no(?! longer)|nothing|if)\b|n't|只|不")


def permissions(text: str) -> list[Ban]:
    found = []
    if not (_THING_IS_ALLOWED.search(text) or _MAY_USE.search(text)):
        return []
    for clause in clauses(text):
        if _DOUBT.search(clause):
            continue
        if said := _THING_IS_ALLOWED.search(clause):
            place = _PLACE.search(clause, said.end())
            where = phrases(place[1])[:1] if place else []
            found.append(phrases(clause[: said.start()])[-1:] + where)
        elif said := _MAY_USE.search(clause):
            found.append(phrases(clause[: said.start()])[-1:] + phrases(clause[said.end() :])[:2])
    return [Ban(ALLOWS, allowed) for allowed in found if allowed]
