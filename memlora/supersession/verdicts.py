"""From scores to verdicts: what is certain, what is ruled out, and which pairs stand out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memlora import kinds
from memlora.supersession import pair_signs
from memlora.supersession.claims import Claim
from memlora.supersession.pair_features import Profile, is_negative, rivals
from memlora.supersession.reading import LIGHT, Reading
from memlora.text.lexicon import CHOICES, JOBS, concepts
from memlora.text.words import is_cjk, words


class Odds(NamedTuple):
    """Log-odds against the pair being unrelated."""

    restates: float
    replaces: float


@dataclass(frozen=True, slots=True)
class Thresholds:
    restates: float
    replaces: float
    conflicts: float
    # How far a replacement may trail the statement's best replacement, and its best restatement.
    behind_replacement: float
    behind_restatement: float


NEVER = -30.0
CERTAIN = 6.0
DOUBTFUL = -0.7  # between the thresholds of review and replacement
UNRELATED = Odds(NEVER, NEVER)
_SAID_SO = 1.0  # what it counts that a person calls their own words a change
_SPECIFIC = 0.5  # the least rarity that lets "forget X" go by its words alone
_POINTERS = frozenset(
    concepts(
        """choice disregard earlier idea incorrect memory mistake note outdated part previous
        requirement scrap scratch tell told true"""
    )
)
_POINTING_IDEOGRAPHS = frozenset("那这个条决定忘掉记不对之前说件決方針話")
_CHANGE_CUES = ("change", "adjust", "contrast", "now", "ended", "return", "permission", "lifting")
_OPPOSITES = (("before", "after"), ("on", "off"), ("in", "out"), ("up", "down"), ("to", "from"))


def certain_odds(older: Claim, newer: Claim, old: Profile, new: Profile) -> Odds | None:
    """Return the odds of a pair that needs no model."""
    a, b = old.reading, new.reading
    if older.type == kinds.RETRACTION:
        return UNRELATED
    if newer.type == kinds.RETRACTION:
        return _retraction_odds(older, old, new)
    if a.order == b.order and _plain(older.text) == _plain(newer.text):
        return Odds(CERTAIN, NEVER)
    if pair_signs.are_named_apart(a, b):
        return UNRELATED
    if older.authority == newer.authority == kinds.EXPLICIT and pair_signs.merely_overlap(a, b):
        return UNRELATED
    same_message = older.source and older.source == newer.source
    if same_message and pair_signs.share_only_a_heading(older.text, newer.text):
        return UNRELATED
    if old.key and old.key == new.key and not same_message:
        differs = a.values != b.values or rivals(a, b)
        if differs and kinds.DEAD_END not in (older.type, newer.type):
            return Odds(NEVER, CERTAIN)
    return None


def _plain(text: str) -> list[str]:
    return text.casefold().rstrip(".!。").split()


def _retraction_odds(older: Claim, old: Profile, new: Profile) -> Odds | None:
    words_left = new.reading.terms - LIGHT - _POINTERS
    named = frozenset(term for term in words_left if not _POINTING_IDEOGRAPHS.issuperset(term))
    # "The Redis cache decision" names one that speaks only of Redis, which is a cache.
    if not named.isdisjoint(old.reading.choices):
        roles = named - CHOICES - old.reading.terms
        named -= {role for role in roles if not old.reading.jobs.isdisjoint(JOBS.get(role, ()))}
    if not named <= old.reading.terms or new.weigh(named) < _SPECIFIC * named.isdisjoint(CHOICES):
        # "Forget pg-boss" is not about Postgres, however close a model finds them.
        return None if named and new.reading.names <= old.reading.names else UNRELATED
    if named <= old.reading.asserted and older.type != kinds.DEAD_END:
        return Odds(NEVER, CERTAIN) if named else UNRELATED
    # A ban on X is meant only if nothing chose X; "Y instead of X" is not meant at all.
    return Odds(NEVER, CERTAIN / 2) if is_negative(older, old) else UNRELATED


def within_reason(odds: Odds, older: Claim, newer: Claim, old: Profile, new: Profile) -> Odds:
    """Overrule a model where its error would hide a fact."""
    a, b = old.reading, new.reading
    if odds.restates > odds.replaces and (
        pair_signs.says_far_more(b, a)
        or pair_signs.serve_other_ends(a, b)
        or pair_signs.share_only_a_heading(older.text, newer.text)
    ):
        return UNRELATED
    if newer.authority != kinds.ASSISTANT and pair_signs.takes_its_place(a, b):
        odds = odds._replace(replaces=odds.replaces + _SAID_SO)
    if (
        pair_signs.gives_up_another(a, b)
        if newer.type == kinds.DEAD_END
        else pair_signs.merely_overlap(a, b)
    ):
        odds = odds._replace(replaces=NEVER)
    if pair_signs.are_siblings(a, b):
        return Odds(NEVER, min(odds.replaces, DOUBTFUL))
    adds_detail = kinds.DEAD_END not in (older.type, newer.type) and pair_signs.agree_on_tools(a, b)
    if adds_detail or (older.type == kinds.HARD and pair_signs.leaves_ban_alone(a, b)):
        odds = odds._replace(replaces=min(odds.replaces, DOUBTFUL))
    return odds._replace(restates=NEVER) if _says_otherwise(older, newer, old, new) else odds


def _says_otherwise(older: Claim, newer: Claim, old: Profile, new: Profile) -> bool:
    a, b = old.reading, new.reading
    if newer.type == kinds.RETRACTION or rivals(a, b) or pair_signs.share_only_paths(a, b):
        return True
    if _amounts_differ(a, b) or a.values & b.former_values or _is_reversed(a, b):
        return True
    ours, theirs = a.terms - b.terms - LIGHT, b.terms - a.terms - LIGHT
    if older.authority == newer.authority == kinds.EXPLICIT and (ours or theirs):
        return True
    if len(ours) > 1 or len(theirs) > 1:
        return False
    # So alike that whatever differs is the point: one word for another, a "not", or their order.
    return (
        bool(ours and theirs and len(a.order) == len(b.order) and not _is_short_for(*ours, *theirs))
        or is_negative(older, old) != is_negative(newer, new)
        or _opposed(older.text, newer.text)
    )


def show_a_difference(a: Reading, b: Reading) -> bool:
    """Whether a reader could see why the two may conflict. A model's doubt alone is mostly
    wrong.
    """
    if _amounts_differ(a, b) or rivals(a, b):
        return True
    if any(map(is_cjk, b.terms)):  # Pairs of characters overlap, and cues occur, by chance.
        return False
    is_a_change = not b.cues.isdisjoint(_CHANGE_CUES) and not a.terms.isdisjoint(b.terms - LIGHT)
    return is_a_change or _is_reversed(a, b)


def _amounts_differ(a: Reading, b: Reading) -> bool:
    return pair_signs.own_values(a, b) and pair_signs.own_values(b, a)


def _is_reversed(a: Reading, b: Reading) -> bool:
    return pair_signs.reverses(a, b) or pair_signs.reverses(b, a)


def _is_short_for(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return len(short) > 2 and long.isalpha() and long.startswith(short)


def _opposed(one: str, other: str) -> bool:
    ours, theirs = set(words(one)), set(words(other))
    swapped = ours ^ theirs
    return any(x in swapped and y in swapped and (x in ours) != (y in ours) for x, y in _OPPOSITES)


def with_twins(odds: Mapping[int, Odds], readings: Sequence[Reading]) -> dict[int, Odds]:
    """A fact may be stored in two wordings. One with the replaced amount goes with the first."""
    best = max(odds, key=lambda at: (odds[at].replaces, at))
    winner, lifted = readings[best], Odds(NEVER, odds[best].replaces)
    likely = [at for at in odds if at != best and odds[at].replaces > DOUBTFUL]
    return {**odds, **{at: lifted for at in likely if pair_signs.is_twin(readings[at], winner)}}


def contest(rivals_of_one: Sequence[Odds], limits: Thresholds) -> list[str]:
    """Return the verdicts of one statement on older ones.

    A change is to one fact, so the pair that fits best explains away its siblings. Only maxima
    are compared, so the outcome does not depend on the order in which the pairs were found.
    """
    floor = max(
        max((odds.replaces for odds in rivals_of_one), default=NEVER) - limits.behind_replacement,
        max((odds.restates for odds in rivals_of_one), default=NEVER) - limits.behind_restatement,
    )
    return [_verdict(odds, min(floor, CERTAIN), limits) for odds in rivals_of_one]


def _verdict(odds: Odds, floor: float, limits: Thresholds) -> str:
    if odds.restates - _against(odds.replaces) >= limits.restates:
        return kinds.RESTATES
    margin = odds.replaces - _against(odds.restates)
    if odds.replaces < floor or margin < limits.conflicts:
        return kinds.UNRELATED
    return kinds.REPLACES if margin >= limits.replaces else kinds.CONFLICTS


def _against(other: float) -> float:
    return math.log1p(math.exp(min(other, -NEVER)))
