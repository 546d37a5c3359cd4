"""Make a sentence stand alone, by joining it with the speakers' words around it."""

import re
from collections.abc import Sequence

from memlora import kinds
from memlora.extraction.cues import is_question
from memlora.text.languages import in_other_languages
from memlora.text.split import Sentence
from memlora.text.words import terms, words

_MARKUP = re.compile(r"(`[^`]{1,200}`)|\[([^\[\]]{1,200})\]\([^()]{1,300}\)|\*\*|[✅❌✓✔️]")
_OPENER = re.compile(
    r"(?:(?:ok(?:ay)?|yes|yeah|yep|also|and|oh|btw|hmm+|done|fixed|got it|understood|agreed|noted"
    r"|good (?:point|catch|call)|you['’]re right)(?:[,.!:]| [—–-]) |(?:also|and|oh|btw|ok) "
    "|" + in_other_languages("also") + "){1,3}",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(
    r"""(?:(?:so|but|and|now|then|let['’]?s)\ )?
      (?:(?:it|its|they|them|these|those|both|instead|otherwise|same|which|because|back\ to)\b
      | (?:this|that)(?:['’]s|\ (?:\w+s|is|was|will|would|should|can|way|also|now|one
        | approach|idea|change|fix))\b
      | (?:i(?:['’](?:d|ll|ve|m))?\ |we(?:['’]ll)?\ )?\w+\ (?:it|them|that[.,]|this[.,])(?!\w)
      | (?:the\ (?:\w+\ )?)?(?:fix|solution)(?::|\ is\b|\ [—–-]) | all\ (?:use|are|now|three
          |four)\b|"""
    + in_other_languages("points back")
    + ")",
    re.IGNORECASE | re.VERBOSE,
)
# A sentence about things that were numbered in the conversation, and have no other name in it.
_BY_NUMBER = re.compile(r"\b(?:fix|for|do|skip|address|and|with) #\d\b|#\d ?[-–,] ?#\d\b", re.I)
_COUNTS_ITEMS = re.compile(r"(?:two|three|four|five|several|a few|\d+)(?: [\w-]+){1,3}:?", re.I)
_UNDOES_IT = re.compile(r"\bso (?:I|we)(?:['’]ve)? \w+ (?:up on )?(?:it|that)\b")
_NAMES_AN_ATTEMPT = re.compile(r"\b(?:[Tt]ried|first|started|began|set up|used|with)\b")
# Half of an alternative or of a condition, whose other half was said elsewhere.
_CUT_OFF = re.compile(r"^(?:[Oo]r|[Ii]f (?:so|not),?) | (?:or|and)$")
_DANGLES = re.compile(r"(?:they|these|those|both|this \w+s|that \w+s|which)\b", re.IGNORECASE)
_NUMBERING = re.compile(
    r"^(?:(?:step|phase|part|fix|issue|finding|task|commit|change|bug) )?#?[A-Z]?\d{1,2}"
    r"(?:[.):]| [—–-]) ",
    re.IGNORECASE,
)
_GIVES_REASON = re.compile(
    r"\b(?:because|since|due to|as|so|but|too)\b|[,:;—，、：]|" + in_other_languages("because"),
    re.IGNORECASE,
)
_CHOICE_TALK = re.compile(
    r"(?:\b(?:there are|here are|i see|i have|we have|the) )?(?:\b(?:two|three|four|a few|some) )?"
    r"\b(?:options|approaches|choices|candidates|ways|routes)(?: are)?(?=[:：])"
    r"|^(?:(?:do you )?want me to|would you like me to|(?:shall|should) (?:i|we)) "
    r"|^(?:option|approach) [a-d1-4] ?[:.—–-] ?|^[a-d][:：] ?|\([a1]\) | \(recommended\)",
    re.IGNORECASE,
)
_BLAND_TERMS = frozenset(
    terms(
        """added after before change changed changes details done everything file files final fix
        fixed fixes following implementation implemented key made main new note notes result
        results summary update updated modified complete few things two three four applied
        approach current important next now overview plan problem recommendation solution state
        status step work"""
    )
)
_EMPTY_TERMS = frozenset(
    terms(
        """add ahead both change done each fix go keep longer make no number one option true try
        use want wrong yes"""
    )
)
_DEICTIC = re.compile(r"\b(?:it|them|th(?:is|at|ese|ose)(?! (?:project|repo|codebase)))\b", re.I)
_FRAGMENT_TERMS = 3
_LEAD_CHARS = 140
_TITLE_CHARS = 70


def tidy(text: str) -> str:
    """Drop Markdown's decoration and conversational openers; keep inline code as it is."""
    text = " ".join(_MARKUP.sub(lambda mark: mark[1] or mark[2] or "", text).split())
    if text.startswith("|"):
        return " — ".join(filter(None, map(str.strip, text.split("|"))))
    opener = _OPENER.match(text)
    return _NUMBERING.sub("", text[opener.end() :] if opener else text)


def is_fragment(text: str) -> bool:
    """Tell whether a memory is too little to mean anything, like "fix 4" or "use this one"."""
    names = [term for term in terms(text) if term not in _EMPTY_TERMS]
    if all(name[0].isdigit() for name in names) or _BY_NUMBER.search(text) or _CUT_OFF.search(text):
        return True
    return len(terms(text)) < 2 or (len(names) < 3 and _DEICTIC.search(text) is not None)


def explains(text: str) -> bool:
    """Tell whether the sentence after a dead end is still about it, and not its successor."""
    return _POINTS_BACK.match(text) is not None and not {"now", "instead"} & set(words(text))


def dangles(text: str) -> bool:
    """Tell whether a memory opens by pointing at something that it does not hold."""
    return _DANGLES.match(text) is not None


def span(sentences: Sequence[Sentence], at: int, kind: str) -> range:
    """Return the neighbouring sentences that this one needs: its referent, list or reason."""
    sentence, first, last = sentences[at], at, at
    text = tidy(sentence.text)
    if at and _leans_on(sentence, sentences[at - 1], text):
        first -= 1
    if text.endswith((":", "：")) or sentence.block == "heading":
        while last + 1 < len(sentences) and _belongs_to(sentences[last + 1], sentence):
            last += 1
    elif at + 1 < len(sentences) and sentences[at + 1].line == sentence.line:
        lacks_reason = kind == kinds.DEAD_END and first == at and not _GIVES_REASON.search(text)
        last += lacks_reason and not is_question(sentences[at + 1].text)
    return range(first, last + 1)


def _leans_on(sentence: Sentence, before: Sentence, text: str) -> bool:
    near = before.line == sentence.line or before.block == sentence.block == "prose"
    points = _POINTS_BACK.match(text) or (_DEICTIC.search(text) and is_fragment(text))
    points = points or (_UNDOES_IT.search(text) and not _NAMES_AN_ATTEMPT.search(text))
    # In "- **Retries.** Three, with backoff", the item's title is the subject.
    titled = before.block == "item" and before.opens_line and before.text.endswith("**")
    return near and bool(points or titled) and len(terms(before.text)) > 1 - titled


def _belongs_to(sentence: Sentence, opener: Sentence) -> bool:
    return sentence.lead == opener.text or (
        sentence.line == opener.line + 1 and sentence.block != "heading"
    )


def standalone(sentences: Sequence[Sentence], prompt: str = "") -> str:
    """Join sentences into one memory, led by their topic where they would lack one."""
    text = tidy(sentences[0].text)
    for sentence in sentences[1:]:
        longer = _joined(text, tidy(sentence.text))
        if len(longer) > kinds.MAX_MEMORY_CHARS:
            break
        text = longer
    topic = _topic(sentences[0], text, prompt)
    if topic and len(topic) + len(text) + 2 <= kinds.MAX_MEMORY_CHARS:
        text = _joined(topic, text, mark=":")
    return text.rstrip(":：,; ")[: kinds.MAX_MEMORY_CHARS]


def as_decided(proposal: str) -> str:
    """Take the asking and the talk of options out of a proposal that was accepted."""
    return _CHOICE_TALK.sub("", proposal).replace(" :", ":").strip(":： ").rstrip("?？")


def _topic(sentence: Sentence, text: str, prompt: str) -> str:
    """Return the lead-in, heading or question that names what the text does not."""
    own = terms(text)
    lead = "" if sentence.block == "row" else sentence.lead
    for topic, limit in ((tidy(lead), _LEAD_CHARS), (tidy(sentence.heading), _TITLE_CHARS)):
        names = {term for term in terms(topic) if not term[0].isdigit()} - _BLAND_TERMS
        if names and len(topic) <= limit and not _COUNTS_ITEMS.fullmatch(topic):
            return topic if names.difference(own) else ""
    leans = len(own) <= _FRAGMENT_TERMS or _POINTS_BACK.match(text)
    answers = sentence.line == 0 and sentence.opens_line and is_question(prompt)
    return tidy(prompt) if leans and answers else ""


def _joined(first: str, second: str, mark: str = ";") -> str:
    if first.endswith(("。", "：", "？", "！")):
        return first + second
    return f"{first} {second}" if first.endswith(tuple(".!?:,;")) else f"{first}{mark} {second}"
