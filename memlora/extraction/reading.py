"""What one statement says, as far as comparing it with another needs."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from memlora.extraction.lexicon import CHOICES, JOBS, concepts
from memlora.extraction.quantities import QUANTITY, Quantity, quantity
from memlora.kinds import MAX_MEMORY_CHARS


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.ASCII)


CUES = {
    "change": _pattern(
        r"\b(?:switch|migrat|mov(?:e|ing)|chang|replac|swap|renam|port(?:ed|ing)|upgrad|convert"
        r"|rewrit|takes? over)|改|换|迁|搬|変更|切り替|移行|乗り換|移す"
    ),
    "adjust": _pattern(
        r"\b(?:bump|rais|lower|increas|reduc|cut|extend|shorten|doubl|halv|tighten|loosen|widen"
        r"|shrink|make (?:it|that|them))|提高|缩短|延长|放宽|调|降|増や|減ら|延長|短縮|伸ば"
    ),
    "contrast": _pattern(
        r"\b(?:instead|rather than|in place of|in favou?r of)\b|→|->|而不|ではなく"
    ),
    "now": _pattern(r"\b(?:now|going forward|from here|from today)\b|现在|以后|今後|これから"),
    "ended": _pattern(r"\b(?:no longer|any ?more|no more|is over|gone)\b|不再|不用.{0,12}了|もう"),
    "second thought": _pattern(
        r"\b(?:actually|scratch that|on second|my mind|after all|correction|turns out|wait)\b"
        r"|算了|还是|やっぱり|やはり"
    ),
    "return": _pattern(
        r"\b(?:back|again|return to|revert|restor|reinstat|undo|revive)|回|重新|恢复|戻|再び|復活"
    ),
    "removal": _pattern(
        r"\b(?:drop|remov|scrap|ditch|abandon|rip|kill|stop|cancel|giv\w+ up|retir)"
        r"|放弃|弃用|去掉|やめ|廃止|断念"
    ),
    "permission": _pattern(
        r"\b(?:allowed|fine|ok|okay|permitted|may|can(?!['’])|free to|welcome|optional|fair game)\b"
        r"|可以|允许|随便|放开|解禁|てもいい|てよい|許可|自由に|OK"
    ),
    "lifting": _pattern(r"\b(?:lift|withdraw|relax|waiv|rule|ban\b|restriction)|取消|解除|解禁|撤|规定"),
    "negation": _pattern(
        r"\b(?:no|not|never|dont|cant|nothing|nobody|avoid|without|banned|forbidden|off.limits)\b"
        r"|n['’]t\b|不|别|禁止|ない|ません"
    ),
    "obligation": _pattern(r"\b(?:must|always|required?|mandatory|every|has to)\b|必须|一律|必ず"),
    "limitation": _pattern(r"\b(?:only|except|unless|exception)\b|只|除了|のみ|だけ"),
    "addition": _pattern(
        r"\b(?:also|too[,.]|too$|as well|add(?:ed|s)?|plus|separate)|也|另外|追加"
    ),
    "continuity": _pattern(
        r"\b(?:still|stays?|remains?|keeps?|kept|unchanged|untouched)\b|仍|まま"
    ),
    "off": _pattern(r"\b(?:off|disabled?|false)\b|关闭|無効"),
    "on": _pattern(r"\b(?:enabled?|true|(?:is|are|turn|back) on)\b|开启|启用|有効"),
    "question": _pattern(r"[?？]"),
}

_UNTIL = (
    r"(?:(?![,;:()—，。、；]|\. | (?:to|with|and|but|because|since|so|for|in favou?r|now|use)\b).)"
    r"{1,60}"
)
_SUBJECT = r"(?:(?<![^ ])[^ ,;:.]{1,30} ){1,3}"
# What a statement turns away from: a former value, or the thing that it forbids.
_REJECTED = _pattern(
    r"\b(?:instead of|rather than|in place of|no more|no longer|not|no|never|dont|avoid|without"
    r"|was|previously|formerly|used to be|drop(?:ped|ping)?|remov(?:ed?|ing)|replac(?:e[sd]?|ing)"
    r"|scrap(?:ped|ping)?|ditch(?:ed|ing)?|stop(?:ped)?|swap(?:ped)?|renamed?|tried"
    r"|abandon(?:ed|ing)?|(?:up|down|away) from|(?:moving|move|moved|getting|we're) off|over(?! to)"
    rf"|from(?= [^,;]{{1,40}} to ))\b(?! by ) {_UNTIL}|n['’]t {_UNTIL}"
    rf"|{_SUBJECT}(?:(?:is|are|was|were|has been) (?:now )?(?:gone|out|removed|dropped|dead|banned"
    r"|deleted|replaced|abandoned|forbidden|off limits|not allowed|overkill|too)\b|→|->)"
    r"|(?:不再|不要|不用|不准|不许|不能|不得|别用|别|禁止|放弃|去掉|从)[^，。；到改换迁]{1,20}"
    r"|[^、。はを]{1,16}(?:から|ではなく|[はを](?:やめ|使わな|禁止|廃止))"
)
_REASON = _pattern(r"\b(?:because|since|so that|due to)\b| [—–-] |[,;] |\. |[，、。；]|因为")
_SCOPE = _pattern(r"\b(?:for|in|on|of|under|inside|during|per) ((?:[^ ,;]{1,30} ?){1,3})")
# "Shard 3 lives in ..." names a shard, where "batch size 64" sets a size.
_NUMBERED = _pattern(
    r"\b(rule|shard|tier|phase|step|stage|service|module|item|fact|decision|option|zone"
    r"|region|cluster|server|host|queue|table|team|tenant|customer|project|feature|component|job"
    r"|worker|group|issue|ticket|pr|adr|number|case|channel|partition|http|error|status|note"
    r"|endpoint|task|setting|area|topic|part|sprint|milestone|bus|bank|pin|lane|floor)"
    r" #?(\d{1,9})\b(?![.,]\d)|([a-z]{2})[_-](\d{1,9})\b"
    r"|\b([a-z]{3,20}) (\d{1,9})(?= (?:is|are|has|must|should|uses|gets|returns|runs)\b)"
)
_COUNTED = re.compile(r"(?:\b[A-Za-z]{2,20} )?\d[\d.,]{0,20}(?: [A-Za-z]{2,20}| ?[^\x00-\x7f])?")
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


@dataclass(frozen=True, slots=True)
class Reading:
    order: tuple[str, ...]  # its terms, less numbers and filler
    terms: frozenset[str]
    lead: frozenset[str]  # those of the first clause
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
    names: frozenset[str]  # whole identifiers and paths
    cues: frozenset[str]


@lru_cache(maxsize=2048)
def read(text: str) -> Reading:
    text = text[:MAX_MEMORY_CHARS].replace("**", "").replace("`", "")
    text = _NUMBERED.sub(_joined, text)
    order = _content(text)
    terms = frozenset(order)
    kept = _REJECTED.sub(" ", text)
    asserted = terms if kept == text else terms.intersection(_content(kept))
    values = _quantities(kept)
    lead, *rest = _REASON.split(text, maxsplit=1)
    return Reading(
        order=order,
        terms=terms,
        lead=(rest and frozenset(_content(lead))) or terms,
        asserted=asserted,
        rejected=terms - asserted,
        subject=terms - CHOICES - LIGHT,
        scope=frozenset(_content(" ".join(_SCOPE.findall(text)))),
        labels=frozenset(term for term in terms if term[-1].isdigit() and term not in JOBS),
        choices=asserted & CHOICES,
        jobs=frozenset(job for term in terms for job in JOBS.get(term, ())),
        values=values,
        former_values=_quantities(text) - values,
        pairs=frozenset(pairwise(order)),
        roots=frozenset(root for term in terms for root in _roots(term)),
        counted=frozenset(_content(" ".join(_COUNTED.findall(text)))),
        names=frozenset(_NAME.findall(text.lower())),
        cues=frozenset(name for name, cue in CUES.items() if cue.search(text)),
    )


def _joined(match: re.Match[str]) -> str:
    word, number = filter(None, match.groups())
    is_version = match.lastindex == 6 and not CHOICES.isdisjoint(concepts(word))
    return match[0] if is_version else word + number


def _roots(term: str) -> list[str]:
    return list(term) if term >= "\u4e00" else [term[:4]]


def _content(text: str) -> tuple[str, ...]:
    return tuple(term for term in concepts(QUANTITY.sub(" ", text)) if term not in FILLER)


def _quantities(text: str) -> frozenset[Quantity]:
    return frozenset(map(quantity, QUANTITY.finditer(text)))
