"""Two statements as a row of numbers, for the pair judge."""

import math
from collections.abc import Callable, Set
from dataclasses import dataclass

from memlora import kinds
from memlora.supersession.change_cues import CUES
from memlora.supersession.claims import Claim
from memlora.supersession.keys import key_of
from memlora.supersession.reading import LIGHT, Reading, read
from memlora.text.lexicon import CHOICES, JOBS

_TYPES = (*kinds.TYPES, kinds.RETRACTION)
_ASSISTANTS_WORDS = (kinds.ASSISTANT, kinds.ACCEPTED)
_AGAINST = frozenset(("negation", "ended", "removal", "off"))
_LIGHT_WEIGHT = 1 / 8


@dataclass(frozen=True, slots=True)
class Profile:
    """All that depends on one text alone, so that it is worked out once for many pairs."""

    reading: Reading
    key: str | None
    weights: dict[str, float]  # how rare each term is, from 0 to 1
    traits: list[float]
    # The weight of all its terms, of its subject, of its first clause, and of the subject there.
    totals: tuple[float, float, float, float]

    def weigh(self, terms: Set[str]) -> float:
        return sum(map(self.weights.__getitem__, terms)) if terms else 0.0


def profile(text: str, rarity: Callable[[str], float]) -> Profile:
    reading = read(text)
    traits = [
        *(float(name in reading.cues) for name in CUES),
        math.log1p(len(reading.terms)),
        len(reading.rejected) / (len(reading.terms) or 1),
        bool(reading.choices),
        bool(reading.values),
        bool(reading.former_values),
        not text.isascii() and max(text) >= "\u3040",
    ]
    weights = {term: _LIGHT_WEIGHT if term in LIGHT else rarity(term) for term in reading.terms}
    whole, subject, lead, leading_subject = (
        sum(map(weights.__getitem__, terms)) or 1
        for terms in (reading.terms, reading.subject, reading.lead, reading.subject & reading.lead)
    )
    return Profile(
        reading, key_of(reading), weights, traits, (whole, subject, lead, leading_subject)
    )


def pair_features(older: Claim, newer: Claim, old: Profile, new: Profile) -> list[float]:
    return [
        *_overlap(old, new),
        *_differences(old, new),
        *_differences(new, old),
        *_stances(old, new),
        *_frames(old, new),
        *_meeting(old, new),
        *_tools(old.reading, new.reading),
        *_numbers(old.reading, new.reading),
        *_voices(older, newer),
        is_negative(older, old) != is_negative(newer, new),
        *old.traits,
        *new.traits,
    ]


def is_negative(claim: Claim, text: Profile) -> bool:
    cues = text.reading.cues
    return claim.type in (kinds.DEAD_END, kinds.RETRACTION) or "negation" in cues or "off" in cues


def _overlap(old: Profile, new: Profile) -> list[float]:
    a, b = old.reading, new.reading
    shared = a.terms & b.terms
    weight = old.weigh(shared)
    return [
        math.log1p(weight),
        weight / math.sqrt(old.totals[0] * new.totals[0]),
        max(map(old.weights.__getitem__, shared), default=0),
        math.log1p(old.weigh(shared - CHOICES)),
        math.log1p(old.weigh(a.lead & b.lead)),
        math.log1p(len(a.pairs & b.pairs)),
        math.log1p(len(a.roots & b.roots)),
        not a.counted.isdisjoint(b.counted),
        not a.names.isdisjoint(b.names),
        bool(a.names - b.names and b.names - a.names),
        a.order[:1] == b.order[:1],
        a.order[-1:] == b.order[-1:],
        not a.scope.isdisjoint(b.scope),
        bool(a.labels - b.labels and b.labels - a.labels),
        old.key is not None and old.key == new.key,
        bool(old.key and new.key) and old.key != new.key,
        # "upload timeout" against "download timeout": one noun, told apart by the word before it.
        bool(shared) and not _qualified(a, b).isdisjoint(_qualified(b, a)),
    ]


def _qualified(one: Reading, other: Reading) -> set[str]:
    return {noun for word, noun in one.pairs if word in one.subject and word not in other.terms}


def _differences(one: Profile, other: Profile) -> list[float]:
    """What `one` speaks of and `other` does not: much of it marks a sibling."""
    a, b = one.reading, other.reading
    own = a.terms - b.terms
    # "the database" is no new subject beside a statement that names Postgres.
    apart = own & a.subject
    if not a.jobs.isdisjoint(b.jobs):
        apart = frozenset(term for term in apart if b.jobs.isdisjoint(JOBS.get(term, ())))
    subject = one.weigh(apart)
    whole, whole_subject, whole_lead, _ = one.totals
    return [
        one.weigh(own) / whole,
        math.log1p(subject),
        subject / whole_subject,
        one.weigh(own & a.lead) / whole_lead,
        math.log1p(one.weigh(apart & a.lead & a.asserted)),
        math.log1p(one.weigh(apart & a.scope)),
        apart.isdisjoint(a.lead),
        bool(a.order) and a.order[0] in apart,
        bool(a.order) and a.order[-1] in own,
        not own,
        math.log1p(one.weigh(apart - a.proper)),
        apart <= a.proper,
        len(a.roots - b.roots) / (len(a.roots) or 1),
    ]


def _frames(old: Profile, new: Profile) -> list[float]:
    """Where the two differ: at the end lies a value, at the start a subject."""
    a, b = old.reading, new.reading
    shared = a.subject & b.subject
    openings = [
        next((at for at, term in enumerate(one.order) if term in shared), 8) for one in (a, b)
    ]
    covered = old.weigh(shared) / min(old.totals[-1], new.totals[-1])
    differs = rivals(a, b) or bool(a.values and b.values and changed_dimensions(a, b))
    return [
        *(1 / (1 + at) for at in openings),
        min(covered, 1),
        differs * min(covered, 1),
        differs * (a.subject == b.subject),
    ]


def _meeting(old: Profile, new: Profile) -> list[float]:
    """Compare just the clauses that hold what the two share; the rest is often a reason."""
    shared = old.reading.terms & new.reading.terms - LIGHT
    if not shared:
        return [0.0] * 10
    a, b = (
        max(side.reading.clauses, key=lambda clause: old.weigh(clause.terms & shared))
        for side in (old, new)
    )
    common = old.weigh(a.terms & b.terms)
    covered = common / (old.weigh(a.terms) or 1), common / (new.weigh(b.terms) or 1)
    forbade, forbids = (not clause.cues.isdisjoint(_AGAINST) for clause in (a, b))
    lifts = forbade and not b.cues.isdisjoint(("permission", "lifting"))
    return [
        *covered,
        min(covered),
        forbade and not forbids,
        forbids and not forbade,
        lifts,
        lifts * covered[0],
        lifts * covered[1],
        (forbade != forbids) * min(covered),
        not b.cues.isdisjoint(("change", "adjust", "return", "now", "contrast")),
    ]


def _stances(old: Profile, new: Profile) -> list[float]:
    a, b = old.reading, new.reading
    dropped, restored, both = (
        a.asserted & b.rejected,
        a.rejected & b.asserted,
        a.rejected & b.rejected,
    )
    return [
        math.log1p(old.weigh(dropped)),
        math.log1p(old.weigh(restored)),
        math.log1p(old.weigh(both)),
        math.log1p(old.weigh(a.asserted & b.asserted)),
        len(dropped) / (len(b.rejected) or 1),
        len(restored) / (len(a.rejected) or 1),
        not dropped.isdisjoint(CHOICES),
        not restored.isdisjoint(CHOICES),
        not both.isdisjoint(CHOICES),
    ]


def rivals(a: Reading, b: Reading) -> bool:
    """Whether each asserts a tool that the other does not, for one job."""
    jobs = {job for choice in a.choices - b.choices for job in JOBS[choice]}
    return bool(jobs) and any(not jobs.isdisjoint(JOBS[choice]) for choice in b.choices - a.choices)


def _tools(a: Reading, b: Reading) -> list[float]:
    return [
        rivals(a, b),
        not a.choices.isdisjoint(b.choices),
        not a.jobs.isdisjoint(b.jobs),
        bool(a.proper - b.terms and b.proper - a.terms),
        not a.proper.isdisjoint(b.terms) or not b.proper.isdisjoint(a.terms),
        bool(a.proper) and a.proper <= b.rejected,
    ]


def changed_dimensions(a: Reading, b: Reading) -> set[str]:
    """Return the kinds of quantity in which each asserts an amount that the other does not."""
    return {value.dimension for value in a.values - b.values} & {
        value.dimension for value in b.values - a.values
    }


def _closeness(a: Reading, b: Reading) -> float:
    """A setting tends to change by a small factor, where two settings may be far apart."""
    ratios = (
        min(x / y, y / x)
        for dimension, x in a.values - b.values
        for other, y in b.values - a.values
        if dimension == other and not isinstance(x, str) and not isinstance(y, str) and x and y
    )
    return math.sqrt(max(ratios, default=0))


def _numbers(a: Reading, b: Reading) -> list[float]:
    changed = changed_dimensions(a, b) if a.values and b.values else set()
    return [
        not a.values.isdisjoint(b.values),
        bool(a.values) and a.values == b.values,
        bool(a.values - b.values and b.values - a.values),
        # "90 seconds" and "back to 90"
        not {value.amount for value in a.values}.isdisjoint(value.amount for value in b.values),
        "" in changed,
        _closeness(a, b) if changed else 0,
        bool(changed - {""}),
        not a.values.isdisjoint(b.former_values),
        not a.former_values.isdisjoint(b.values),
        bool(b.former_values and a.values) and a.values.isdisjoint(b.former_values),
    ]


def _voices(older: Claim, newer: Claim) -> list[float]:
    return [
        older.authority in _ASSISTANTS_WORDS,
        newer.authority in _ASSISTANTS_WORDS,
        *(older.type == name for name in _TYPES),
        *(newer.type == name for name in _TYPES),
    ]
