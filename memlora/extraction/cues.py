"""Wordings that are plain enough to need no model."""

import re

from memlora import kinds
from memlora.text.languages import in_other_languages

_FILLER = (
    r"\**(?:(?:ok(?:ay)?|also|and|but|so|oh|btw|fyi|please|pls|actually|no|yes|just|hey|wait"
    r"|important|you know what|one more thing)[,:]?\** ){0,3}"
)
_RULE = re.compile(
    r"(?:[^:`]{3,60}: )?" + _FILLER + r"(?:(?:hard |new |one |house |ground )?rule: "
    r"|(?:from now on|going forward|in this (?:project|repo|codebase)),? (?:no|do not|don'?t|only) "
    r"|(?:(?:from now on|going forward|(?:in|on|for) (?:this|all|every) [\w ]{3,20}?),? )?"
    r"(?:we |you )?(?:must |should )?"
    r"(?:never(?! ?mind| (?:seen|heard|said|got|saw|had|was|knew|\w+[^e]ed|\w+[^s]s)\b)"
    r"|always(?! (?:\w+[^s]s|been|the|a)\b)|do not ever|don'?t ever|under no circumstances) \S+ \S"
    r"|(?:(?:do not|don'?t) (?:use|add|import)|no) .{1,80} in this (?:project|repo|codebase)"
    r"|[^,:]{2,80} (?:must never |(?:is|are) (?:strictly )?(?:banned|off[ -]limits)\b(?! by)))",
    re.IGNORECASE,
)
_CJK_RULE = re.compile(in_other_languages("rule"))
_OBLIGES = re.compile(r"\bmust\b(?! have been)|" + in_other_languages("must"), re.IGNORECASE)
_FORBIDS = re.compile(r"(?:^|[:,] )(?:please )?(?:never|do not|don['’]?t|no|not)\b", re.IGNORECASE)
_SOFTENS = re.compile(r"\b(?:prefer\w*|like|rather|try|ideally|possible|need)\b", re.IGNORECASE)
_CJK_LIFTED = re.compile(in_other_languages("rule lifted"))
_GIVES_UP = re.compile(
    r"""\b(?:(?:so|and|but)\ (?:i|we)(?:['’]ve|\ have)?\ (?:\w+ly\ )?
        (?:gave\ up|given\ up|abandoned|scrapped|ditched|ruled\ \w+\ out|stopped\ using
        | (?:reverted|dropped|discarded)\ (?:it|that|them)
        | (?:threw|backed|rolled|took|ripped)\ (?:it|that|them)\ (?:away|out|back))
      | (?:is|was)\ a\ (?:dead\ end|non-starter) | off\ the\ table
      | (?:i|we)\ (?:first\ |also\ )?(?:tried|experimented\ with)\ [^.]{1,150}
        \b(?:so|but)\ [^.]{0,100}(?:can['’]t|won['’]t|doesn['’]t\ work|didn['’]t\ work))|"""
    + in_other_languages("gave up"),
    re.VERBOSE,
)
_DECISION = re.compile(
    _FILLER + r"(?:decision: |we(?:'ve| have)? (?:decided|agreed|chosen?|settled on) \S+ \S)",
    re.IGNORECASE,
)
_DEAD_END = re.compile(
    _FILLER + r"we(?:'ve| have)? (?:already )?tried .{1,200}"
    r"\b(?:failed|broke|did(?:n'?t| not) work|gave up|abandoned|reverted|too slow)",
    re.IGNORECASE,
)
_CHORE = re.compile(
    r"(?:commit (?:and|it|this|these|now)|push (?:it|this|now|the branch)|wait for (?:ci|review)"
    r"|(?:open|create) (?:a|the) (?:pr|pull request)|leave (?:it|them) for (?:now|later)"
    r"|(?:re-?run|run|fix) the (?:\w+ ){0,2}(?:tests|suite|errors|warnings)(?= first| now|\W*$))\b",
    re.IGNORECASE,
)
_QUESTION = re.compile(
    r"[?？][\"'”)*_]{0,3}$|(?:" + in_other_languages("question ending") + ")。?$"
)
_UNMARKED_QUESTION = re.compile(
    _FILLER + r"(?:(?:is|are) (?:there|we|you|it|this|that)|(?:do|did|should) (?:we|you|i)"
    r"|does (?:it|this|that)|should (?!(?:be|not|never|always|only|also|have|use|we)\b)\S+ be"
    r"|whether|wouldn'?t|is (?:our|my|your)"
    r"|(?:can|could) you (?:please )?(?:look|tell|explain|check|show|investigate|find)"
    r"|(?:what|why|how|where) (?:is|are|do|does|did|can|would|should|about))\b",
    re.IGNORECASE,
)
# A standing order that only has the form of a question.
_SOFTENED = re.compile(
    _FILLER + r"(?:can|could|would|will) you (?:please )?"
    r"(?P<asked>(?:always |never |remember |stop \w+ing |.{1,200}from now on).{0,300})\?"
    r"|(?P<tagged>.{8,400}), (?:ok|okay|got it|understood|please)\?",
    re.IGNORECASE,
)
_POLITE = re.compile(_FILLER + r"(?:can|could|would|will) (?:you|we) ", re.IGNORECASE)
_WONDERS = re.compile(
    _FILLER + r"(?:wh(?:at|y|ich|ere|o)|how|is|are|does|did|explain|remind|tell|show|summari[sz]e)"
    r"(?:'?s)?\b",
    re.IGNORECASE,
)
_NOTE_ID = re.compile(r"\[[0-9a-f]{6,12}\](?!\()")
_ECHO = re.compile(
    r"""memlora-notes
      | \b(?:recorded|project(?:'s)?|stored|saved|memlora(?:'s)?)\ (?:notes?|memor(?:y|ies))\b
      | \b(?:according\ to|per|from)\ (?:the\ |my\ )?(?:notes|memlora) | \bmemlora\ (?:says|has)
      | \b(?:according\ to|per)\ (?:the\ |my\ )?memory | \b(?:the|my)\ notes\ say|"""
    + in_other_languages("recorded notes"),
    re.VERBOSE,
)
_REMEMBER = re.compile(
    _FILLER + r"(?:(?:remember|memori[sz]e|keep in mind)(?: this| that| these)?"
    r"(?: for (?:the future|later|next time))?(?::| [—–-] )|remember (?:this|these)(?:[,.!]|$)"
    r"|remember(?: that|,) |remember (?=(?:we|i|our|never|always|to (?:always|never)) )"
    r"|(?:add|save)(?: this)? to (?:the |your )?(?:project )?(?:memory|memlora):"
    r"|(?:note )?for (?:the record|future reference)[:,]|note for (?:the future|next time):"
    "|" + in_other_languages("remember") + ")",
    re.IGNORECASE,
)
_FORGET = re.compile(
    _FILLER + r"(?:(?:that|this)(?:'?s| is| was) (?:wrong|outdated|incorrect|not true"
    r"|no longer true)(?:[,;:]| [—–-])? )?(?:please |you can )?"
    r"(?:forget|disregard|scratch|unlearn|(?:ignore|drop|strike)"
    r"(?= what i| (?:that|the|my) (?:note|rule about|no-\S+ rule)))"
    r"(?: about| what i (?:said|told you) about| (?:that|the|my) (?:note|rule) (?:about|on)"
    r"| that(?= (?:we|i|the|our) ))?"
    r" (?!(?:it|that|this|everything|all|to|file|dir)\b)(?:the |my )?(?P<topic>[^,;]{2,120})"
    r"|(?:the|that|my|your) (?:note|rule|memory) (?:about|on|that|saying) (?P<noted>[^,;]{2,120}?)"
    r" (?:is|was) (?:now )?(?:outdated|out of date|wrong|stale|obsolete|false|no longer \w+)"
    r"|(?P<earlier>[^,;]{3,120}) (?:is|was) (?:wrong|a mistake)[,;] (?:please )?forget (?:it|that)"
    "|" + in_other_languages("forget"),
    re.IGNORECASE,
)
_VAGUE_ENDING = re.compile(
    r" (?:thing|idea|rule|instruction|stuff|business|decision)$|[那这][条个]$"
)
_NO_TOPIC = re.compile(
    r"(?:about )?(?:it|that|this|what i (?:just )?(?:said|told you)(?: earlier| before)?)",
    re.IGNORECASE,
)
_PASSING = re.compile(r"\bfor (?:now|the moment|a (?:sec|minute|moment))|\btoday\b", re.IGNORECASE)
_FOR_THE_BRANCH = re.compile(
    r"\b(?:on|in|for) this branch\b|" + in_other_languages("on this branch"), re.IGNORECASE
)
_FOR_THE_FOLDER = re.compile(
    r"\b(?:here\b(?!['’]| is| are)|in this (?:folder|directory|dir|package|app|service)\b)|"
    + in_other_languages("in this folder"),
    re.IGNORECASE,
)
_FOR_ALL_PROJECTS = re.compile(
    r"\b(?:in|for|across) (?:all|any|every)(?: of)?(?: my)? (?:projects?|repos?)\b|"
    + in_other_languages("in all projects"),
    re.IGNORECASE,
)


def plain_type(sentence: str) -> str | None:
    """Return the type of a rule, decision or dead end that a user states in so many words."""
    if _DEAD_END.match(sentence):
        return kinds.DEAD_END
    if _RULE.match(sentence) or _is_cjk_rule(sentence):
        return kinds.HARD
    return kinds.DECISION if _DECISION.match(sentence) else None


def _is_cjk_rule(sentence: str) -> bool:
    return not sentence.isascii() and bool(
        _CJK_RULE.search(sentence) and not _CJK_LIFTED.search(sentence)
    )


def graded(sentence: str, guess: str) -> str:
    """Correct the classifier where it takes a "must", or a flat "don't", for something milder."""
    is_flat_ban = _FORBIDS.search(sentence) and not _SOFTENS.search(sentence)
    is_stronger = (guess == kinds.DECISION and _OBLIGES.search(sentence)) or (
        guess == kinds.SOFT and is_flat_ban
    )
    return kinds.HARD if is_stronger else guess


def gives_up(sentence: str) -> bool:
    """Tell whether the speaker reports having abandoned an approach."""
    return _GIVES_UP.search(sentence.lower()) is not None


def is_question(sentence: str) -> bool:
    return _QUESTION.search(sentence[-8:]) is not None


def unsoftened(sentence: str) -> str:
    """Return the order in "can you always ...?" or "..., ok?", and anything else as it is."""
    order = _SOFTENED.fullmatch(sentence) if sentence.endswith("?") else None
    return (order["asked"] or order["tagged"]) if order else sentence


def is_order(sentence: str) -> bool:
    return sentence.lstrip("*").startswith(("Always ", "Never ", "You must "))


def is_chore(order: str) -> bool:
    """Tell a step of the work at hand, such as "commit and push", from a choice that lasts."""
    return _CHORE.match(order) is not None


def asks(sentence: str) -> bool:
    """Tell a user's question, with or without its mark."""
    return is_question(sentence) or _UNMARKED_QUESTION.match(sentence) is not None


def is_request(sentence: str) -> bool:
    """Tell an order, or a polite "can you ...?", from a question about how things are."""
    return _POLITE.match(sentence) is not None or not (
        is_question(sentence) or _WONDERS.match(sentence)
    )


def cites_memory(text: str) -> bool:
    """Tell whether the assistant is repeating notes that were injected."""
    return is_injected(text) or _ECHO.search(text.lower()) is not None


def is_injected(text: str) -> bool:
    """Tell whether the text carries the id with which a note is injected."""
    return _NOTE_ID.search(text) is not None


def to_remember(sentence: str) -> str | None:
    """Return what follows "remember this:", which is empty where a list follows."""
    order = _REMEMBER.match(sentence)
    return sentence[order.end() :].strip() if order else None


def to_forget(sentence: str) -> str | None:
    """Return what the user asks to have forgotten. Putting a task aside is not that."""
    order = _FORGET.match(sentence)
    if order is None or order.lastgroup is None or _PASSING.search(sentence):
        return None
    topic = _VAGUE_ENDING.sub("", order[order.lastgroup].rstrip(".!。 ")).strip()
    return None if _NO_TOPIC.fullmatch(topic) else topic


def end_of_forgetting(sentence: str) -> int:
    """Return where an opening order to forget ends; zero if there is none."""
    order = _FORGET.match(sentence)
    return order.end() if order else 0


def is_for_the_branch(text: str) -> bool:
    return _FOR_THE_BRANCH.search(text) is not None


def is_for_the_folder(text: str) -> bool:
    return _FOR_THE_FOLDER.search(text) is not None


def is_for_all_projects(text: str) -> bool:
    return _FOR_ALL_PROJECTS.search(text) is not None
