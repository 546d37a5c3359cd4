"""Users pack several facts into a sentence. A memory is replaced whole, so each needs its own."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from memlora.text.split import Sentence

_JOINT = re.compile(
    r"""`[^`]{1,200}` | \([^()]{1,120}\) | "[^"]{1,120}"
      | (?P<joint>[,;]\ (?:and\ also\ |and\ |also,?\ |plus\ )? | \ and\ (?:also\ )? | [，；、])""",
    re.VERBOSE,
)
_FORMS = (
    re.compile(r"(?:no|never|always|do not|don'?t) (?!wait|mind|thanks)\S.+", re.IGNORECASE),
    re.compile(r"(?:(?:we )?use )?(?!not|but|just|only)\S+ for (?!now)\S.*", re.IGNORECASE),
)
_SCOPE = re.compile(r"(?:in|on|for) (?:this|all|every)(?: \w+){1,3}", re.IGNORECASE)
_TOPIC = re.compile(r"[^:：,.`]{2,40}(?::(?= )|：)")


@dataclass(frozen=True, slots=True)
class Joint:
    """A place where a sentence could be cut, with the words up to the joints on either side."""

    start: int
    before: str
    mark: str
    after: str


def joints(text: str) -> list[Joint]:
    marks = [mark for mark in _JOINT.finditer(text) if mark["joint"]]
    starts = [0, *(mark.end() for mark in marks)]
    ends = [*(mark.start() for mark in marks), len(text)]
    parts = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    return [
        Joint(mark.start(), parts[at], mark[0], parts[at + 1])
        for at, mark in enumerate(marks)
        if parts[at].strip() and parts[at + 1].strip()
    ]


def _is_parallel(joint: Joint) -> bool:
    """Tell "no X and never Y", or "A for this and B for that", whatever the classifier says."""
    return any(form.fullmatch(joint.before) and form.fullmatch(joint.after) for form in _FORMS)


def clauses(sentence: Sentence, is_cut: Callable[[Joint], bool]) -> list[Sentence]:
    """Cut a sentence at the joints that part one statement from the next."""
    text = sentence.text
    cuts = [joint for joint in joints(text) if _is_parallel(joint) or is_cut(joint)]
    # "On this branch, ..." is no statement, and what follows would lose its scope.
    cuts = [joint for joint in cuts if not _SCOPE.fullmatch(joint.before)]
    if not cuts or sentence.block == "row":
        return [sentence]
    # "timeouts: 5s for reads, 30s for writes" must keep its topic in both halves.
    topic = _TOPIC.match(text, endpos=cuts[0].start)
    lead = topic[0] if topic else sentence.lead
    starts = [cut.start + len(cut.mark) for cut in cuts]
    ends = [*(cut.start for cut in cuts[1:]), len(text)]
    return [
        replace(sentence, text=text[: cuts[0].start]),
        *(
            replace(
                sentence,
                text=text[start:end],
                start=sentence.start + start,
                lead=lead,
                opens_line=False,
            )
            for start, end in zip(starts, ends, strict=True)
        ),
    ]
