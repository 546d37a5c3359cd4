"""What one statement of a change shows of one ban, as named numbers for the network to weigh."""

from itertools import pairwise

from memlora.analysis.bans import (
    CONCEPT,
    CONSPICUOUS,
    DEMANDS,
    NAME,
    PART,
    RETRIES,
    Ban,
    Phrase,
    Stance,
    Word,
    kind_of,
    words_in,
)
from memlora.guard.statements import COMMAND, SWITCHED_OFF, Reading
from memlora.retrieval.network import Evidence

_BOOLEANS = ("true", "fals")


class Spot:
    """The terms at and around one added statement, in widening circles."""

    def __init__(self, reading: Reading, at: int) -> None:
        self.statement = statement = reading.statements[at]
        self.fresh, self.gone = statement.added & reading.fresh, reading.gone
        self.place = reading.place | reading.enclosing(at)
        self.here = statement.whole | self.place
        self.around = self.here | reading.nearby(at)
        # Comments can tell where and what for, but a thing that is only named there is not used.
        self.anywhere = self.around | reading.elsewhere()
        self.names, self.called = statement.names()


def shows(signs: list[str], terms: set[str], others: set[str] | None = None) -> bool:
    """A sign of several terms needs one of them in `terms`, and may find the rest in `others`."""
    for sign in signs:
        if sign in terms:
            return True
        if "&" in sign:
            needed = sign.split("&")
            if not terms.isdisjoint(needed) and (others or terms).issuperset(needed):
                return True
    return False


def evidence(stance: Stance, ban: Ban, spot: Spot) -> Evidence:
    statement = spot.statement
    found = {
        ban.act: 1.0,
        "command": float(COMMAND in statement.whole),
        "switched off": float(not SWITCHED_OFF.isdisjoint(statement.added) and ban.act != DEMANDS),
        "setting changed": float(ban.act == DEMANDS and _changes_a_setting(stance, ban, spot)),
    }
    found |= _things(ban, spot) | _setting(ban, spot) | _other_words(stance, spot)
    found["dead end brought back"] = (
        found["fresh brought in"] * found["fresh name"] * (ban.act == RETRIES)
    )
    return found


def _changes_a_setting(stance: Stance, ban: Ban, spot: Spot) -> bool:
    """Tell whether a line that a demand speaks of lost its value: "the limit must stay 8"."""
    numbers = {signs[0] for _, _, signs in stance.instead if signs[0].isdigit()}
    is_flipped = not (spot.gone.isdisjoint(_BOOLEANS) or spot.fresh.isdisjoint(_BOOLEANS))
    return (is_flipped or not spot.gone.isdisjoint(numbers)) and any(
        _best_share(phrase, spot.here) > 0.5 for phrase in ban.things
    )


def _things(ban: Ban, spot: Spot) -> Evidence:
    options = [max(phrase, key=lambda option: _fit(option, spot)) for phrase in ban.things]
    said = [word for option in options for word in option]
    fresh = [word for word in said if shows(word[2], spot.fresh, spot.here)]
    missing = [word for word in said if not shows(word[2], spot.around)]
    absent = [option for option in options if all(word in missing for word in option)]
    shares = [_share(option, spot.here) for option in options]
    touched = [option for option in options if any(word in fresh for word in option)]
    return _freshness(fresh, spot) | {
        "weight here": _weight([w for w in said if w not in fresh], spot.here),
        "weight around": _weight(said, spot.around) - _weight(said, spot.here),
        "weight missing": sum(weight for _, weight, _ in missing),
        "share found": _share(said, spot.around),
        "least share": min(shares, default=0),
        "all here": float(bool(fresh) and min(shares) == 1),
        "all phrases": float(bool(fresh) and not absent),
        "several phrases": float(sum(share > 0 for share in shares) > 1),
        "touched share": max((_share(option, spot.around) for option in touched), default=0),
        "touched head": float(any(shows(option[-1][2], spot.here) for option in touched)),
        "name missing": float(any(kind == NAME for kind, _, _ in missing)),
        "concept missing": float(any(weight == CONSPICUOUS for _, weight, _ in missing)),
        "missing from command": float(bool(missing) and COMMAND in spot.fresh),
        "side by side": float(any(a[2][0] + b[2][0] in spot.fresh for a, b in pairwise(said))),
        "sure thing absent": float(any(map(_is_sure_to_show, absent))),
        "strongest absent": max((weight for o in absent for _, weight, _ in o), default=0),
        "concept absent": float(any(kind_of([option]) == CONCEPT for option in absent)),
    }


def _freshness(fresh: list[Word], spot: Spot) -> Evidence:
    def strongest(terms: set[str]) -> float:
        return max((weight for _, weight, signs in fresh if shows(signs, terms)), default=0)

    marks = {term for term in spot.fresh if term[0] in "@."}
    whole = spot.names | marks
    if spot.statement.brings_in() or COMMAND in marks:
        whole |= {term for term in spot.fresh if term[-1] == PART}
    return {
        "fresh weight": sum(weight for _, weight, _ in fresh),
        "fresh strongest": max((weight for _, weight, _ in fresh), default=0),
        "fresh name": float(any(kind == NAME for kind, _, _ in fresh)),
        "fresh concept": float(any(kind == CONCEPT for kind, _, _ in fresh)),
        "fresh long name": max(
            (min(len(s[0]) / 12, 1.5) for k, _, s in fresh if k == NAME and s[0] in spot.names),
            default=0,
        ),
        "fresh and sure to show": float(_is_sure_to_show(fresh)),
        "fresh literally": max(
            (w for _, w, signs in fresh if shows(signs[:1], spot.fresh)), default=0
        ),
        "fresh whole name": strongest(whole),
        "fresh called": strongest(spot.called | marks),
        "fresh word called": float(strongest(spot.called | marks) > 0),
        "fresh word whole": float(strongest(whole) > 0),
        "fresh brought in": strongest(spot.fresh) * spot.statement.brings_in(),
    }


def _setting(ban: Ban, spot: Spot) -> Evidence:
    """A place that is sure to show must show in the path or the code, not just in a comment."""
    known = [phrase for phrase in ban.places if _is_sure_to_show(phrase[-1])]
    in_known_place = all(_best_share(phrase, spot.here) for phrase in known)
    is_near = all(_best_share(p, spot.around if p in known else spot.anywhere) for p in ban.places)
    purposes = words_in(ban.purposes)
    return {
        "in place": max((_best_share(phrase, spot.here) for phrase in ban.places), default=0),
        "in known place": float(bool(known) and in_known_place),
        "near place": float(bool(ban.places) and is_near),
        "out of place": float(not is_near),
        "out of known place": float(not in_known_place),
        "for purpose": min(_weight(purposes, spot.anywhere), 1),
        "fresh purpose": _strongest(purposes, spot.fresh),
        "other known purpose": float(
            _is_sure_to_show(purposes) and not _weight(purposes, spot.anywhere)
        ),
        "other purpose": float(bool(purposes) and not _weight(purposes, spot.anywhere)),
    }


def _other_words(stance: Stance, spot: Spot) -> Evidence:
    others = stance.rest + words_in(_purposes(stance))
    names = [word for word in others if word[0] == NAME]
    kept = spot.statement.added - spot.fresh
    return {
        "wanted added": _strongest(stance.instead, spot.fresh),
        "wanted kept": _strongest(stance.instead, kept),
        "wanted in place": _strongest(stance.instead, spot.place),
        "wanted removed": _strongest(stance.instead, spot.gone),
        "rest here": min(_weight(stance.rest, spot.here), 1.5),
        "rest removed": _strongest(stance.rest, spot.gone),
        "other word brought in": _strongest(others, spot.names & spot.fresh)
        * spot.statement.brings_in(),
        "other name fresh": _strongest(names, spot.fresh),
        "other name brought in": _strongest(names, spot.fresh) * spot.statement.brings_in(),
    }


def _is_sure_to_show(words: list[Word]) -> bool:
    return any(weight >= CONSPICUOUS for _, weight, _ in words)


def _purposes(stance: Stance) -> list[Phrase]:
    return [phrase for ban in stance.bans for phrase in ban.purposes]


def _fit(option: list[Word], spot: Spot) -> float:
    """A name that is spelled out fits better than its scattered pieces."""
    found = _share(option, spot.here) + _share(option, spot.around)
    return found + 2 * _strongest(option, spot.fresh) + max(word[1] for word in option) / 100


def _weight(words: list[Word], terms: set[str]) -> float:
    return sum(weight for _, weight, signs in words if shows(signs, terms))


def _strongest(words: list[Word], terms: set[str]) -> float:
    return max((weight for _, weight, signs in words if shows(signs, terms)), default=0)


def _share(words: list[Word], terms: set[str]) -> float:
    return _weight(words, terms) / (sum(weight for _, weight, _ in words) or 1)


def _best_share(phrase: Phrase, terms: set[str]) -> float:
    return max(_share(option, terms) for option in phrase)
