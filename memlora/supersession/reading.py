"""What one statement says, as far as comparing it with another needs."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from memlora.kinds import MAX_MEMORY_CHARS
from memlora.supersession.change_cues import cues_in
from memlora.text.lexicon import CHOICES, JOBS, concepts
from memlora.text.quantities import QUANTITY, Quantity, quantities_in
from memlora.text.words import is_cjk


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.ASCII)


_UNTIL = (
    r"(?:(?![,;:()—，。、；]|\. | (?:to|with|and|but|because|since|so|for|in favou?r|now|use)\b).)"
    r"{1,60}"
)
# What a statement turns away from: a former value, or the thing that it forbids.
_REJECTED_AFTER = _pattern(
    r"(?<![a-z])(?=[a-z])(?:instead of|rather than|in place of|no more|no longer|not|no|never|dont"
    r"|avoid|without|[a-z]{2,6}n['’]t"
    r"|was|previously|formerly|used to be|drop(?:ped|ping)?(?! to )"
    r"|remov(?:ed?|ing)|replac(?:e[sd]?|ing)"
    r"|scrap(?:ped|ping)?|ditch(?:ed|ing)?|stop(?:ped)?|swap(?:ped)?|renamed?|tried"
    r"|abandon(?:ed|ing)?|(?:up|down|away) from|(?:moving|move|moved|getting|we're) off"
    rf"|over(?! to| \d)|from(?= [^,;]{{1,40}} to ))(?! by | at ) {_UNTIL}"
)
_VERDICT = (
    r"(?:(?:is|are|was|were|has been) (?:now )?(?:gone|out|removed|dropped|dead|banned"
    r"|deleted|replaced|hopeless|useless|unworkable|no good"
    r"|abandoned|forbidden|off limits|not allowed|overkill|too)\b|→|->)"
)
_HAS_VERDICT = re.compile(f" {_VERDICT}")
_REJECTED_BEFORE = re.compile(rf"(?:(?<![^ ])[^ ,;:.]{{1,30}} ){{1,3}}{_VERDICT}")
_REJECTED_IN_CJK = re.compile(
    r"(?:不再|不要|不用|不准|不许|不能|不得|别用|别|禁止|放弃|去掉|从)[^，。；到改换迁]{1,20}"
    r"|[^、。はを]{1,16}(?:から|ではなく|[はを](?:やめ|使わな|禁止|廃止))"
)
_JOINT = re.compile(r" (?:because|since|so|but|due to|[—–-]) |[,;:.!] |[，、。；：]|因为|ので")
_SCOPE = _pattern(r"\b(?:for|in|on|of|under|inside|during|per) ((?:[^ ,;]{1,30} ?){1,3})")
# "Shard 3 lives in ..." names a shard, where "batch size 64" sets a size.
_NUMBERED = _pattern(
    r"\b(rule|shard|tier|phase|step|stage|service|module|item|fact|decision|option|zone"
    r"|region|cluster|server|host|queue|table|team|tenant|customer|project|feature|component|job"
    r"|worker|group|issue|ticket|pr|adr|number|case|channel|partition|http|error|status|note"
    r"|endpoint|task|setting|area|topic|part|sprint|milestone|bus|bank|pin|lane|floor)"
    r" #?(\d{1,9})\b(?![.,]\d)"
    r"|([a-z]{2})(?<!east|west|orth|outh|tral)[_-](\d{1,9})\b"  # but eu-west-1 is a value
    r"|\b([a-z]{3,20}) (\d{1,9})(?= (?:is|are|has|must|should|uses|gets|returns|runs)\b)"
)
# "Site A" and `pool_b` are numbered too, and their letters would be lost as words.
_LETTERED = re.compile(r"(?:_(?<=[a-z]{2}_)[a-z]| (?<=[a-z]{2} )[AB])(?![\w/+#'-])")
_COUNTED = re.compile(r"(?:\b[A-Za-z]{2,20} )?\d[\d.,]{0,20}(?: [A-Za-z]{2,20}| ?[^\x00-\x7f])?")
_DIGIT = re.compile(r"\d")
# Capitals within a sentence, or Latin letters among ideographs, mark a product's name.
_PROPER = re.compile(r"(?<=[a-z,] )[A-Z]\w+|\b[A-Z][a-z]*[A-Z]\w*", re.ASCII)
_LATIN = re.compile(r"[A-Za-z]\w+", re.ASCII)
_VARIABLE = re.compile(r"\b(?:[A-Z]{2,30}_[A-Z\d_]{1,60}\b|[A-Za-z_]{2,60}(?= ?=))")
_NAME = re.compile(r"(?<![a-z\d])[a-z\d]+(?:[_./-][a-z\d]+)+")
FILLER = frozenset(
    concepts(
        """actually after all already also always anymore back bump change currently decided
        decision done dont down enough fine forget forward get go goes going gone got gonna ignore
        increase instead keep kept lets longer lower make mind more move must need never no not
        noted only place raise rather reduce replace said set shall since stay still sure swap
        switch thing thru through understood update use used using via want way went wrong yeah yes
        以后 现在 改成 改为 换成 统一 一律 使用 変更"""
    )
)
# They link a subject to its value, and two speakers rarely pick the same one.
LIGHT = frozenset(
    concepts(
        """add allow anything apply around ban become before build built call come define deliver
        drop each every everything everywhere follow give handle hold held implement last lift like
        live look manage may migrate new off old one out over per permit persist plain prefer
        provide publish put really remove require rule run save send sent serve service sit start
        stop store stuff take talk try turn whole work write written"""
    )
)


class Clause(NamedTuple):
    terms: frozenset[str]
    cues: frozenset[str]


@dataclass(frozen=True, slots=True)
class Reading:
    order: tuple[str, ...]  # its terms, less numbers and filler
    terms: frozenset[str]
    lead: frozenset[str]  # those of the first clause
    clauses: tuple[Clause, ...]
    asserted: frozenset[str]
    rejected: frozenset[str]
    subject: frozenset[str]  # what it is about: the terms that are not a known tool or value
    scope: frozenset[str]  # "for billing", "in staging"
    labels: frozenset[str]  # "shard 3"
    choices: frozenset[str]  # the known tools and values that it asserts
    jobs: frozenset[str]
    values: frozenset[Quantity]
    former_values: frozenset[Quantity]
    pairs: frozenset[tuple[str, str]]
    roots: frozenset[str]  # looser than terms: first letters, and single ideographs
    counted: frozenset[str]  # the words beside its numbers
    proper: frozenset[str]  # names of products, known or not
    names: frozenset[str]  # whole identifiers and paths
    variables: frozenset[str]  # MAX_RETRIES, or whatever stands before an equals sign
    cues: frozenset[str]


@lru_cache(maxsize=1024)
def read(text: str) -> Reading:
    text = text[:MAX_MEMORY_CHARS].replace("**", "").replace("`", "")
    text = _LETTERED.sub(lambda letter: str(ord(letter[0][-1].lower()) - ord("a") + 1), text)
    has_digits = bool(_DIGIT.search(text))
    text = _NUMBERED.sub(_joined, text) if has_digits else text
    parts = _JOINT.split(text)
    contents = list(map(_content, parts))
    clauses = tuple(map(Clause, map(frozenset, contents), map(cues_in, parts)))
    order = tuple(chain(*contents))
    terms = frozenset(order)
    kept = _without_rejected(text)
    asserted = terms if kept == text else terms.intersection(_content(kept))
    values = quantities_in(kept)
    proper = _LATIN if is_cjk(max(text, default="")) else _PROPER
    return Reading(
        order=order,
        terms=terms,
        lead=next((clause.terms for clause in clauses if clause.terms), terms),
        clauses=clauses,
        asserted=asserted,
        rejected=terms - asserted,
        subject=terms - CHOICES - LIGHT,
        scope=frozenset(_content(" ".join(_SCOPE.findall(text)))),
        labels=frozenset(term for term in terms if term[-1].isdigit() and term not in JOBS),
        choices=asserted & CHOICES,
        jobs=frozenset(job for term in terms for job in JOBS.get(term, ())),
        values=values,
        former_values=(values if kept == text else quantities_in(text)) - values,
        pairs=frozenset(pairwise(order)),
        roots=frozenset(root for term in terms for root in _roots(term)),
        counted=frozenset(_content(" ".join(_COUNTED.findall(text))) if has_digits else ()),
        proper=terms & (CHOICES & terms).union(concepts(" ".join(proper.findall(text)))),
        variables=frozenset(map(str.lower, _VARIABLE.findall(text))),
        names=frozenset(_NAME.findall(text.lower())),
        cues=frozenset().union(*(clause.cues for clause in clauses)),
    )


def _without_rejected(text: str) -> str:
    kept = _REJECTED_BEFORE.sub(" ", text) if _HAS_VERDICT.search(text) else text
    kept = _REJECTED_AFTER.sub(" ", kept)
    return kept if kept.isascii() else _REJECTED_IN_CJK.sub(" ", kept)


def _joined(match: re.Match[str]) -> str:
    word, number = filter(None, match.groups())
    is_version = match.lastindex == 6 and not CHOICES.isdisjoint(concepts(word))
    return match[0] if is_version else word + number


def _roots(term: str) -> list[str]:
    return list(term) if term >= "\u4e00" else [term[:4]]


def _content(text: str) -> tuple[str, ...]:
    return tuple(term for term in concepts(QUANTITY.sub(" ", text)) if term not in FILLER)
