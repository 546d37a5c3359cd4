"""Turns of phrase that tell how a statement stands to earlier ones."""

import re

from memlora.text.languages import in_other_languages

# For each cue, how its English words begin.
_CUES = {
    "change": (
        r"switch|migrat|mov(?:e|ing)|chang|replac|swap|renam|port(?:ed|ing)|upgrad|convert|rewr[io]t"
        r"|rebuil|takes? over"
    ),
    "adjust": (
        r"bump|rais|lower|increas|reduc|cut |extend|shorten|doubl|halv|tighten|loosen|widen|shrink"
        r"|make (?:it|that|them)|(?:go(?:es)?|went) (?:up|down|to)|down to|drops? to"
    ),
    "contrast": (r"instead|rather than|in (?:its )?place|in favou?r of|→|->"),
    "now": (r"now |going forward|from (?:here|today|this|next)|as of|henceforth"),
    "ended": (r"no longer|any ?more|no more|is over |gone |is (?:out|dead) "),
    "second thought": (
        r"actually|scratch that|on second|my mind|after all|correction|turns out|wait "
        r"|(?:new|of) (?:plan|approach)|never ?mind|forget"
    ),
    "return": (r"back |again |return to|revert|restor|reinstat|undo|revive|(?:as|like) before"),
    "removal": (
        r"drop|remov|scrap(?:ped|ping)? |ditch|abandon|rip |ripp|kill|stop|retir"
        r"|giv[a-z]+ up|gave up"
    ),
    "permission": (
        r"(?:allowed|fine|ok|okay|permitted|acceptable|approved|may|can|welcome|optional) "
        r"|free to|fair game|go ahead|whenever|no need"
    ),
    "lifting": (r"lift|withdraw|relax|waiv|rule|ban |restriction"),
    "negation": (
        r"(?:no|not|never|dont|cant|cannot|nothing|nobody|avoid|without|banned|forbidden) "
        r"|off.limits|[a-z]+n't "
    ),
    "obligation": (r"(?:must|always|required?|mandatory|every|has to) "),
    "limitation": (r"(?:only|except|unless|exception) "),
    "addition": (r"(?:also|as well|add(?:ed|s)?|plus|separate) |too (?:[,.]|$)"),
    "continuity": (r"(?:still|stays?|remains?|keeps?|kept|unchanged|untouched) "),
    "off": (r"(?:off|disabled?|false) "),
    "on": (r"(?:enabled?|true|(?:is|are|turn|back) on) "),
    "question": (r"\?"),
}
CUES = tuple(_CUES)
_OF_A_CHANGE = (
    "change",
    "adjust",
    "contrast",
    "now",
    "ended",
    "second thought",
    "return",
    "removal",
    "permission",
    "lifting",
)
# A pattern that starts with a plain space is found several times faster than one with `\b`.
_ENGLISH = {name: re.compile(f" (?:{english})").search for name, english in _CUES.items()}
_CJK = {name: re.compile(in_other_languages(f"cue: {name}")).search for name in _CUES}
_TOKEN = re.compile(r"[a-z\d_']+|->|[,.?→]", re.ASCII)


def cues_in(text: str) -> frozenset[str]:
    text = text.lower().replace("’", "'")
    spaced = f" {' '.join(_TOKEN.findall(text))} "
    found = [name for name, search in _ENGLISH.items() if search(spaced)]
    if max(text, default="") >= "\u3000":
        found += [name for name, search in _CJK.items() if search(text)]
    return frozenset(found)


def says_it_changed(text: str) -> bool:
    return not cues_in(text).isdisjoint(_OF_A_CHANGE)
