"""The canonical key of a convention, config value or schema choice.

A key names what is set and leaves out the value, so "the upload timeout is 30s" and "bump upload
timeout to 2 minutes" share one. It holds every other word of the clause: a key that siblings
shared would hide one of them.
"""

from memlora.supersession.reading import Reading, read
from memlora.text.lexicon import JOBS

MAX_KEY_TERMS = 6
# Jobs in which a subject has one value at a time, unlike databases or languages.
_EXCLUSIVE = frozenset(("case", "plurality", "indent", "quote", "pagination", "timezone", "id"))


def decision_key(text: str) -> str | None:
    """Return the key of a sentence that gives one setting one value, else None."""
    return key_of(read(text))


def key_of(reading: Reading) -> str | None:
    if reading.cues & {"negation", "limitation", "addition", "question", "removal"}:
        return None
    conventions = {choice for choice in reading.choices if JOBS[choice] & _EXCLUSIVE}
    measures = [value.dimension for value in reading.values]
    measures += [min(JOBS[choice] & _EXCLUSIVE) for choice in conventions]
    names = (reading.lead & reading.asserted) - conventions
    # A later clause may narrow the subject ("..., in staging") as well as give a reason.
    if len(measures) != 1 or reading.scope - reading.lead or not 0 < len(names) <= MAX_KEY_TERMS:
        return None
    return ".".join(sorted(names)) + (measures[0] and f":{measures[0]}")
