"""What the assistant only proposes, and which of it a reply accepts."""

import re
from collections.abc import Sequence
from dataclasses import replace

from memlora.extraction.cues import is_question
from memlora.text.languages import in_other_languages
from memlora.text.split import Sentence
from memlora.text.words import terms

_PROPOSES = re.compile(
    r"""\b(?:i(?:['’]d|\ would)(?!\ (?:already|\w+ed)\b) | (?:i|we|you)\ (?:could|might)(?!\ not|n)
      | i\ (?:\w+\ )?(?:recommend|suggest|propose|lean) | (?:i|we)\ can(?!['’]t|not|\ see|\ now)
      | my\ (?:recommendation|suggestion|proposal|pick|vote) | (?:one|another)\ (?:option|way|idea)
      | alternatively | if\ you(?:['’]d)?\ (?:want|like|prefer) | option\ [a-d1-4]\b)
      | ^\W{0,4}(?:either|consider|recommend(?:ed|ation)|suggest(?:ed|ion)|propos(?:ed|al))\b|"""
    + in_other_languages("proposes"),
    re.VERBOSE,
)
_ADVISES = re.compile(
    r"""\b(?:i(?:['’]d|\ would)?\ (?:\w+\ )?(?:recommend|suggest|propose|go\ with|use|pick|lean)
      | my\ (?:recommendation|suggestion|proposal|pick|vote))\b
      | ^\W{0,4}recommend|"""
    + in_other_languages("advises"),
    re.VERBOSE,
)
_TITLED_OPTION = re.compile(r"\**(?:(?:Option|Approach|方案|案) ?[A-D1-4]\b|[A-D] ?[:：—–-])")
_NAMES_RIVALS = re.compile(
    r"\b(?:options|alternatives|approaches|choices|candidates|ways|routes)\b|"
    + in_other_languages("rivals")
)
_LISTS_CHOICES = re.compile(
    r"""\b(?:options|alternatives|approaches|choices|candidates|ways|routes|possibilities|ideas
      | (?:two|three|four)\ (?:\w+\ )?paths
      | recommendations?|suggestions?|proposals?|proposed|suggested|recommended)\b|"""
    + in_other_languages("choices"),
    re.VERBOSE,
)
_ASKS_FOR_APPROVAL = re.compile(
    r"""\b(?:which|prefer|sounds?\ (?:good|right)|go\ ahead|proceed\?
      | (?:implement|apply|make|do|build)\ (?:this|that|it|these|any))|"""
    + in_other_languages("which"),
    re.VERBOSE,
)
_REPORTS = re.compile(r"\W{0,4}(?:done|all|both|i['’]ve|\w+ed)\b|" + in_other_languages("done"))

_BIT = re.compile(r"[^,;.!，。、；！\n]+")
_AGREES = re.compile(
    r"""(?:(?:oh+|ooh|ah|hm+|alright|cool|great|nice|perfect|please|then|so)\ ){0,2}
      (?:(?:y(?:es+|eah?|ep|up|a|)|sure|agreed?|approved|lgtm|sgtm|deal|fine|absolutely|proceed
      | (?:ok(?:ay)?|k+|go|good|perfect|great)(?=\ ?$|\ (?:do\ (?:it|that)|go|let|sure|please|we))
      | go\ (?:ahead|for\ it|with\ (?:that|it|your)) | (?:do|ship|implement|apply)\ (?:it|that|this)
      | (?:that\ )?(?:sounds|looks|seems)\ (?:good|great|right|fine|sensible) | please\ do
      | (?:that\ )?(?:makes\ sense|works\ for\ me) | that\ works | good\ (?:idea|call|plan)
      | let['’]?s\ (?:do|go\ with|try)\ (?:it|that|this) | i\ (?:agree|like\ (?:it|that)))\b
      | 👍 | \+1|"""
    + in_other_languages("yes")
    + ")",
    re.VERBOSE,
)
_OBJECTS = re.compile(
    r"""\b(?:no|nope|nah|not|never|dont|cant|skip|but|wait|later|maybe|instead|drop|without|why
      | how|what|hate|too|gross|bad|overkill)\b | n['’]t|"""
    + in_other_languages("no"),
    re.VERBOSE,
)
_SHRUGS = re.compile(
    r"\b(?:whatever|whichever|any(?:thing)?|either|both|all|none|nothing|idk|dunno|you|thanks"
    r"|continue|commit)\b|^\W*[1-4a-d]\W*$"
)
_ORDINALS = {
    **dict.fromkeys(("1", "a", "first", "former", "一"), 0),
    **dict.fromkeys(("2", "b", "second", "latter", "二"), 1),
    **dict.fromkeys(("3", "c", "third", "三"), 2),
    **dict.fromkeys(("4", "d", "fourth", "四"), 3),
    "last": -1,
}
_PICKS = re.compile(
    r"""(?:\b(?:option|number|approach|plan)\ \#?|方案\ ?|[选第案]\ ?)([1-4a-d一二三四])(?![a-z\d])
      | (?:^|\bthe\ )(first|second|third|fourth|last|former|latter)
        (?:$|\ (?:one|option|approach|way|please|seems|is|sounds)\b)
      | (?:^(?:ok\ |yes\ |yeah\ |じゃあ|では|那就|就|用)?
        | \b(?:with|do|take|choose|pick|prefer|go)\ )
        [(\#]?([1-4a-d])\)?
        (?:$|\ (?:is|it\ is|sounds|please|pls|then|works|obviously|for|and)\b|\ ?[番で吧案])""",
    re.VERBOSE,
)
_CHOOSING_WORDS = frozenset(
    terms(
        "go use take do one ok yes yeah yep fine good sounds makes sense ahead pick choose lets 吧"
    )
)
_CHOOSES = re.compile(
    r"\b(?:let['’]?s|go with|use|pick|choose|take|prefer|it is|is fine|sounds|please|then)\b"
    r"|^(?:do|go|ok|yes|yeah) |" + in_other_languages("chooses")
)
_ALTERNATIVE = re.compile(
    r",? (?:or (?:else )?(?:\(\w\) )?|\([b-d2-4]\) )|" + in_other_languages("or")
)
_SUBJECT = re.compile(r"(?:for|to|on) [^,]{2,60}?(?:,|(?= (?:there|i|we|you)\b))", re.IGNORECASE)
_REPLY_BITS = 3
_NAMING_TERMS = 5
_BRIEF_OFFER = 6  # sentences


def proposed(sentences: Sequence[Sentence]) -> list[bool]:
    """Tell, for each of the assistant's sentences, whether it waits for the user's consent."""
    if _awaits_approval(sentences):
        return [True] * len(sentences)
    return [_is_proposal(sentence) for sentence in sentences]


def _awaits_approval(sentences: Sequence[Sentence]) -> bool:
    return (
        bool(sentences)
        and is_question(sentences[-1].text)
        and _ASKS_FOR_APPROVAL.search(sentences[-1].text.lower()) is not None
        and _REPORTS.match(sentences[0].text.lower()) is None
    )


def _is_proposal(sentence: Sentence) -> bool:
    lead = sentence.lead.lower()
    return bool(
        sentence.label.isalpha()
        or is_question(sentence.text)
        or _PROPOSES.search(sentence.text.lower())
        or (lead and _PROPOSES.search(lead))
        or _LISTS_CHOICES.search(f"{sentence.heading.lower()} {lead}")
    )


def is_advice(sentence: Sentence) -> bool:
    return _ADVISES.search(sentence.text.lower()) is not None


def recommended(offers: Sequence[Sentence]) -> Sentence | None:
    """Return the option that the assistant favours, as in "I'd go with option 1"."""
    marked = [o for o in offers if o.opens_line and "(recommended)" in o.text.lower()]
    if len(marked) == 1:
        return marked[0]
    for offer, waits in zip(offers, proposed(offers), strict=True):
        advises = waits and offer.block == "prose" and not _TITLED_OPTION.match(offer.text)
        if advises and not is_question(offer.text) and _PICKS.search(_bare(offer.text)):
            return numbered(offers, offer.text)
    advice = next((offer for offer in offers if is_advice(offer)), None)
    others = [offer for offer in offers if offer is not advice]
    if advice is None or len(_options(others)) < 2 or len(offers) > _BRIEF_OFFER:
        return None
    name = _ADVISES.split(advice.text.lower(), maxsplit=1)[1].partition(",")[0]
    return _named(others, name)


def rivals(offers: Sequence[Sentence]) -> set[int]:
    """Return the starts of the sentences that list alternatives, of which one at most can hold."""
    return {
        offer.start
        for offer in offers
        if _TITLED_OPTION.match(offer.text)
        or _TITLED_OPTION.match(offer.heading)
        or (" or " in offer.text and _is_proposal(offer) and not is_advice(offer))
        or (offer.block == "item" and _NAMES_RIVALS.search(f"{offer.heading} {offer.lead}".lower()))
    }


def reply_bits(reply: Sequence[Sentence]) -> list[str]:
    """Return the opening phrases of a reply, where a choice would be made."""
    opening = [s for s in reply[:_REPLY_BITS] if not is_question(s.text)]
    # "1. is fine" splits as a list item, though it answers one.
    said = [f"{s.label} {s.text}" if len(reply) == 1 else s.text for s in opening]
    return [bit.strip() for text in said for bit in _BIT.findall(text.lower())][:_REPLY_BITS]


def agrees(bits: Sequence[str]) -> bool:
    """Tell whether the reply opens with a yes that it does not take back."""
    for at, bit in enumerate(bits[:2]):
        if _AGREES.match(bit):
            after = bits[at + 1] if at + 1 < len(bits) else ""
            return not (_OBJECTS.search(bit.replace("why not", "")) or after.startswith("but"))
        if _OBJECTS.search(bit):
            break
    return False


def is_value(answer: str) -> bool:
    """Tell "8081" or "eu-west-1" from a yes, a no, a shrug or a question."""
    bit = answer.lower()
    evades = _AGREES.match(bit) or _OBJECTS.search(bit) or _SHRUGS.search(bit) or is_question(bit)
    return bool(terms(bit)) and not evades


def other_business(bit: str) -> set[str]:
    """Return what a reply like "ok, let's open a PR" is about; nothing for a plain yes."""
    yes = _AGREES.match(bit)
    return set(terms(bit[yes.end() :] if yes else bit)) - _CHOOSING_WORDS


def chosen(offers: Sequence[Sentence], bits: Sequence[str]) -> Sentence | None:
    """Return the option that the reply picks by its number, its letter or its name."""
    choices = [bit for bit in bits if not _OBJECTS.search(bit)]
    for bit in choices:
        if option := numbered(offers, bit):
            return option
    return next(filter(None, (_named(offers, bit) for bit in choices[:2])), None)


def numbered(offers: Sequence[Sentence], text: str) -> Sentence | None:
    """Return the option that the text points at, as "option 2" and "the latter" do."""
    pick = _PICKS.search(_bare(text))
    if pick is None:
        return None
    place = _ORDINALS[pick[pick.lastindex or 0]]
    options = _options(offers)
    return options[place] if options and place < len(options) else None


def _bare(text: str) -> str:
    return text.lower().replace("*", "").rstrip(".。")


def _options(offers: Sequence[Sentence]) -> list[Sentence]:
    """Return the last set of alternatives: titled, listed, or within one sentence."""
    openers = [offer for offer in offers if offer.opens_line]
    titled = [offer for offer in openers if _TITLED_OPTION.match(offer.text)]
    if len(titled) > 1:
        return titled
    if labelled := [offer for offer in openers if offer.label]:
        firsts = [at for at, offer in enumerate(labelled) if offer.label in ("1", "a")]
        return labelled[max(firsts, default=0) :]
    if items := [offer for offer in openers if offer.block == "item"]:
        return [item for item in items if item.lead == items[-1].lead]
    return next((parts for offer in offers[::-1] if len(parts := _alternatives(offer)) > 1), [])


def _alternatives(offer: Sentence) -> list[Sentence]:
    """Cut "For routing, use A or B" into its alternatives; each keeps the subject."""
    first, *others = _ALTERNATIVE.split(offer.text)
    subject = _SUBJECT.match(first)
    lead = subject[0] if subject else offer.lead
    return [
        replace(offer, text=first),
        *(replace(offer, text=text, lead=lead, opens_line=False) for text in others if text),
    ]


def _named(offers: Sequence[Sentence], bit: str) -> Sentence | None:
    """Return the option that the phrase names. Without a word of choosing, it must only name."""
    names = other_business(bit)
    if not 0 < len(names) <= _NAMING_TERMS:
        return None
    chooses = _CHOOSES.search(bit) is not None
    pending = [offer for offer, waits in zip(offers, proposed(offers), strict=True) if waits]
    lines = {offer.line for offer in pending}
    options = _options(offers)
    for candidates in (
        options if any(option.line in lines for option in options) else [],
        pending if chooses or len(offers) <= _BRIEF_OFFER else [],
    ):
        shared = [len(names.intersection(terms(option.text))) for option in candidates]
        best = max(shared, default=0)
        if (2 if chooses else 1) * best >= len(names) and shared.count(best) == 1:
            return candidates[shared.index(best)]
    return None
