"""Plain signs in a pair of statements, `a` the older, by which a model can be overruled."""

from collections import Counter

from memlora.supersession.pair_features import rivals
from memlora.supersession.reading import LIGHT, Reading, read
from memlora.text.lexicon import concepts
from memlora.text.words import is_cjk

_CHANGING = frozenset(("change", "contrast", "now"))
_TURNING = _CHANGING | {"permission", "ended", "return", "second thought"}
_LIFTING = _TURNING | {"lifting", "removal"}
_OWN_TERMS = 8
_NEUTRAL = frozenset(("addition", "continuity", "obligation", "on"))


def are_named_apart(a: Reading, b: Reading) -> bool:
    other_files = a.names.isdisjoint(b.names) and share_only_paths(a, b)
    apart = other_files or _numbered_apart(a, b) or _set_other_variables(a, b)
    return apart and b.cues.isdisjoint(_CHANGING)


def _numbered_apart(a: Reading, b: Reading) -> bool:
    """Whether one speaks of, say, shard 1 and the other of shard 3."""
    if not a.labels or not b.labels:
        return False
    ours, theirs = (
        {label.rstrip("0123456789") for label in one.labels - other.labels}
        for one, other in ((a, b), (b, a))
    )
    return not ours.isdisjoint(theirs)


def _set_other_variables(a: Reading, b: Reading) -> bool:
    return bool(a.variables and b.variables) and a.variables.isdisjoint(b.variables)


def share_only_paths(a: Reading, b: Reading) -> bool:
    """Whether both name a file, and say nothing alike of it. Its pieces count as many words."""
    ours, theirs = ([name for name in one.names if "/" in name] for one in (a, b))
    if not ours or not theirs:
        return False
    return b.subject.isdisjoint(Counter(a.order) - Counter(concepts(" ".join(ours))))


def share_only_a_heading(one: str, other: str) -> bool:
    """Whether they are items under the same heading, which makes any two look alike."""
    (heading, colon, item), (other_heading, _, other_item) = (
        t.partition(": ") for t in (one, other)
    )
    if not colon or heading != other_heading:
        return False
    ours, theirs = read(item).terms, read(other_item).terms
    return 2 * len(ours & theirs) < min(len(ours), len(theirs))


def says_far_more(one: Reading, other: Reading) -> bool:
    """Whether so much of `one` is its own that merging it into `other` would hide a fact."""
    # Ideographs come as overlapping pairs, about three to a word.
    own = sum(1 / 3 if is_cjk(term) else 1 for term in one.subject - other.terms)
    return own > max(_OWN_TERMS, 2 * len(one.terms & other.terms))


def are_siblings(a: Reading, b: Reading) -> bool:
    """Whether they differ only in a value and in whose it is: "the buyer fee", "for orders"."""
    has_value = all(one.values or one.proper or one.rejected for one in (a, b))
    ours, theirs = _qualifiers(a, b), _qualifiers(b, a)
    rest = (a.subject ^ b.subject) - a.proper - b.proper
    return has_value and bool(ours and theirs) and rest <= ours | theirs


def serve_other_ends(a: Reading, b: Reading) -> bool:
    """Whether each says what it is for, and they have no more in common than a tool."""
    return bool(a.scope and b.scope) and a.subject.isdisjoint(b.subject)


def _qualifiers(one: Reading, other: Reading) -> frozenset[str]:
    before_shared = {word for word, noun in one.pairs if noun in other.terms}
    return (one.subject - one.proper - other.terms) & (one.scope | before_shared)


def merely_overlap(a: Reading, b: Reading) -> bool:
    """Whether each is mostly about something else, and nothing hints at a change.

    In a large store some statement always shares a rare word or two by chance.
    """
    if (a.values and b.values) or b.proper or a.rejected & b.terms or b.rejected & a.terms:
        return False
    apart = all(len((one.lead & one.subject) - other.terms) > 1 for one, other in ((a, b), (b, a)))
    return apart and b.cues <= _NEUTRAL and a.order[:1] != b.order[:1]


def agree_on_tools(a: Reading, b: Reading) -> bool:
    """Whether both take the same tools as given, so that one only adds a detail to the other."""
    upheld = a.asserted & b.asserted
    same = a.choices == b.choices and any(one.proper and one.proper <= upheld for one in (a, b))
    return same and not (a.values and b.values) and (a.cues | b.cues) <= _NEUTRAL


def takes_its_place(a: Reading, b: Reading) -> bool:
    """Whether the newer says "instead" or "from now on" of the same subject, naming no other."""
    same_subject = not a.subject.isdisjoint(b.subject) and b.rejected <= a.terms
    return same_subject and not b.cues.isdisjoint(_TURNING)


def gives_up_another(a: Reading, b: Reading) -> bool:
    """Whether a dead end names a tool, and the older statement chose a different one."""
    return bool(a.proper and b.proper) and a.proper.isdisjoint(b.terms) and not b.cues & _CHANGING


def leaves_ban_alone(a: Reading, b: Reading) -> bool:
    """Whether the newer says something else about a ban's subject, and nothing of lifting it."""
    if "negation" not in a.cues or (a.values and b.values) or rivals(a, b):
        return False
    return b.cues.isdisjoint(_LIFTING) and bool(b.subject - a.terms)


def is_twin(a: Reading, b: Reading) -> bool:
    same_amounts = a.values and b.values and not own_values(a, b) and not own_values(b, a)
    return bool(same_amounts) and not a.subject.isdisjoint(b.subject) and not are_siblings(a, b)


def own_values(one: Reading, other: Reading) -> bool:
    """Whether `one` has an amount that `other` lacks. "512" may be short for "512 pixels"."""
    return any(
        all(amount != theirs.amount or (unit and theirs.dimension) for theirs in other.values)
        for unit, amount in one.values - other.values
    )


def reverses(one: Reading, other: Reading) -> bool:
    """Whether `other` turns away from just what `one` stands for."""
    opposed = bool(other.rejected) and other.rejected - LIGHT <= one.asserted
    return opposed and one.rejected <= other.asserted
