"""The checks that follow from a memory's own words, where nobody wrote any.

A plain ban of something that code spells out stops a call. Any other name that a rule or a dead end
turns away from only brings the memory to mind.
"""

import re

from memlora import kinds
from memlora.guard.checks import ASK, ON_ANY, ON_COMMAND, ON_EDIT, REMIND, STOP, Check
from memlora.text.languages import in_other_languages
from memlora.text.lexicon import CHOICES
from memlora.text.rarity import rarity
from memlora.text.words import STOP_WORDS, stem

MAX_PHRASES = 8
# From this rarity on, a word in a ban is taken to show in the code that breaks it.
TELLING = 0.62

_CODE = r"`[^`]{1,120}`"
_REST = rf"(?P<rest>(?:{_CODE}|[^.;:!?`—()]|[.:](?=\S)|\(\))++)"
_OPENING = r"(?:^|(?<=[.,:;!—]\ )|\b(?:we|you|please|and|but|so|just)\ )"
_BAN = re.compile(
    rf"""(?:\b(?:never|(?:must|should|may)\ not|mustn['’]t)
      | {_OPENING}(?:do\ not|don['’]?t|avoid|stop|no(?:\ more)?|zero))(?:\ ever)?:?\ {_REST}""",
    re.VERBOSE | re.IGNORECASE,
)
# "Use X, not Y", or just "X, not Y". "The bug is in X, not Y" bans nothing.
_CONTRAST = re.compile(
    rf"""(?:\b(?:use|run|prefer|always|install|import|call|switch\ to)\ [^,.;]{{1,80}}?|^\S+)
    (?:,\ not|,?\ instead\ of|,?\ rather\ than|\ not|\ and\ not)\ {_REST}""",
    re.VERBOSE | re.IGNORECASE,
)
_BANNED = re.compile(
    rf"(?:^|[.:] )(?:the )?(?P<rest>{_CODE}|[^\s,]+(?: [^\s,]+)?) (?:is|are) (?:now |strictly )?"
    r"(?:banned|forbidden|not allowed|off[ -]limits|generated, (?:never|do not|don['’]?t) edit)",
    re.IGNORECASE,
)
_NAME_IN_CJK = r"`?(?P<rest>[!-_a-~]+(?: [!-_a-~]+){0,3})`?"
_BANS_IN_CJK = (
    re.compile(rf"(?:{in_other_languages('bans what follows')}) ?{_NAME_IN_CJK}"),
    re.compile(rf"(?<![!-~]){_NAME_IN_CJK} ?(?:{in_other_languages('bans what precedes')})"),
)
_VERB = re.compile(
    r"(?:(?P<uses>us(?:e|ing)|import(?:ing)?|install(?:ing)?|call(?:ing)?|add(?:ing)?|pass|include)"
    r"|(?P<commits>commit|check in)|(?P<runs>run(?:ning)?)"
    r"|(?P<edits>touch|edit|modify"
    r"|change|delete)(?: anything (?:in|under))?)"
    r" (?:(?:an?|the|any) )?",
    re.IGNORECASE,
)
_THING = re.compile(rf"{_CODE}|[\w@./*-](?:[\w@./:=*+-]*[\w/*+])?(?:\(\))?", re.ASCII)
_NEXT_THING = re.compile(r",? (?:or|and|nor) |, (?=\S+,? (?:or|and) )", re.IGNORECASE)
# What may follow a thing and leave the ban as plain as it was.
_PADDING = re.compile(
    r"(?: (?:library|package|module|flag|option|trailers?"
    r"|lines?|statements?|calls?|folder|directory"
    r"|files?|command|anywhere|again|here|ever|at all|by hand|directly|manually|any ?more|please"
    r"|in (?:this|the|our|my|any) (?:project|repo|repository|codebase|code|app)"
    r"|in all (?:of )?my projects|on this branch|(?:to|in) (?:\w+ )?commit(?:s| messages?)))*",
    re.IGNORECASE,
)
_PLAIN_END = re.compile(r"\s*(?:$|,(?! (?:except|unless|but|when|if))|because|since|as )", re.I)
_PLACE = re.compile(
    r" (?P<side>in|inside|under|outside(?: of)?) (?:the )?`?"
    r"(?:(?P<tests>tests?\b(?!/))|(?P<path>[\w.-]+/[\w./*-]*)"
    r"|(?P<part>[\w-]+)`? (?:package|folder|module))`?",
    re.IGNORECASE,
)
_CONSENT = re.compile(r" without (?:asking|my|permission|approval|checking with)", re.IGNORECASE)
_TEST_GLOBS = [
    "**/test",
    "**/tests",
    "**/test_*",
    "**/*_test.*",
    "**/*.test.*",
    "**/*.spec.*",
    "**/__tests__",
    "**/spec",
]
# People name these git commands in words of their own.
_GIT = re.compile(
    r"(?P<verb>force[ -]?push|push|commit(?= without|(?: directly"
    r"| straight)? (?:to|on) )|rebase|amend)(?:ing|e?s)?"
    r"(?: (?:directly |straight )?(?:to|on) `?(?P<branch>main|master|develop)`?)?",
    re.IGNORECASE,
)
_GIT_PHRASES = {"forcepush": "git push{} --force", "amend": "git commit --amend"}
_IN_CODE = ("import {}", "from {}", 'from "{}"', "from '{}'", "require(*{}", "{}(")
_EXCEPTION = re.compile(r"\b(?:except|unless|only in|but (?:not )?in)\b", re.IGNORECASE)
_SUCCESSOR = re.compile(
    r"\b(?:because|switched|moved|went|instead|now|we use|use|went back)\b|"
    + in_other_languages("takes instead"),
    re.IGNORECASE,
)
_REASON = re.compile(r",? (?:but|because|since|and (?:it|they)|so) |[,:;，、]", re.IGNORECASE)
_NEGATED = re.compile(
    r"\b(?:never|not|no|zero|avoid|dont|forbidden|banned)\b|n['’]t\b|"
    + in_other_languages("cue: negation"),
    re.IGNORECASE,
)
_WORKED = re.compile(r"\b(?:it|that|they) work(?:s|ed)\b|\bkeep (?:it|them)\b", re.IGNORECASE)
_SPELLED_AS_CODE = re.compile(r"[a-z][A-Z]|\w[_./:]\w|\(\)|^-{1,2}\w|[a-z]\d|[a-z]-[A-Z]|^[.@]\w")


def derive(kind: str, text: str, is_a_persons: bool) -> list[Check]:
    """`is_a_persons` if the user typed it, or it is confirmed."""
    plain = [check for rest in _banned(text) for check in _of_ban(rest, text)]
    if kind == kinds.SOFT or not is_a_persons or _EXCEPTION.search(text):
        plain = [check | {"do": REMIND} for check in plain]
    if plain or kind not in (kinds.HARD, kinds.DEAD_END) or _WORKED.search(text):
        return plain
    return _reminders(kind, text)


def _banned(text: str) -> list[str]:
    patterns = (_BANNED, _BAN, _CONTRAST, *(() if text.isascii() else _BANS_IN_CJK))
    found = (match for pattern in patterns for match in pattern.finditer(text))
    return [*dict.fromkeys(match["rest"].strip() for match in found)]


def _check(do: str, on: str, has: list[str], paths: list[str]) -> Check:
    return {
        "do": do,
        "on": on,
        "paths": paths,
        "has": has[:MAX_PHRASES],
        "unless": [],
        "derived": True,
    }


def _of_ban(rest: str, text: str) -> list[Check]:
    """Read what follows "never", if it is a list of things and at most a place."""
    verb = _VERB.match(rest)
    if git := _GIT.match(rest):
        name, branch = re.sub(r"\W", "", git["verb"].lower()), git["branch"]
        phrase = _GIT_PHRASES.get(name, f"git {name}{{}}").format(f"*{branch}" if branch else "")
        things, at, act = [f"`{phrase}`"], git.end(), "runs"
    else:
        act = verb.lastgroup or "" if verb else ""
        things, at = _things(rest, verb.end() if verb else 0, act)
    do, paths = _terms(rest, at)
    if not do:
        return []
    checks = [_of_thing(thing, act, do, paths, text) for thing in things]
    return [check for found in checks for check in found] if all(checks) else []


def _things(rest: str, at: int, act: str) -> tuple[list[str], int]:
    things = []
    while thing := _THING.match(rest, at):
        end = thing.end()
        # A command goes on through its verb and its flags.
        is_program = act == "runs" or stem(thing[0].lower()) in CHOICES or thing[0] in ("git", "rm")
        while (word := _THING.match(rest, end + 1)) and rest[end] == " ":
            is_verb = is_program and end == thing.end() and word[0].islower()
            if not (word[0][0] == "-" or (is_verb and _is_verb(word[0], rest, end))):
                break
            end = word.end()
        things.append(rest[at:end])
        if not (joint := _NEXT_THING.match(rest, end)):
            return things, end
        at = joint.end()
    return things, at


def _is_verb(word: str, rest: str, at: int) -> bool:
    padding = _PADDING.match(rest, at)
    is_small = word in STOP_WORDS or word in ("against", "inside", "outside", "under", "without")
    return not is_small and not (padding and padding[0]) and not _PLAIN_END.match(rest, at)


def _terms(rest: str, at: int) -> tuple[str, list[str]]:
    """Return what the ban does and where; nothing if it has a condition that no check can hold."""
    paths: list[str] = []
    padding = _PADDING.match(rest, at)
    at = padding.end() if padding else at
    if place := _PLACE.match(rest, at):
        globs = (
            _TEST_GLOBS
            if place["tests"]
            else [f"**/{(place['path'] or place['part']).rstrip('./')}"]
        )
        paths, at = ["!" * place["side"].startswith("out") + glob for glob in globs], place.end()
    if _CONSENT.match(rest, at):
        return ASK, paths
    return STOP if _PLAIN_END.match(rest, at) else "", paths


def _of_thing(thing: str, act: str, do: str, paths: list[str], text: str) -> list[Check]:
    name = thing.strip("`")
    is_path = "/" in name.strip("@") or bool(re.fullmatch(r"[\w-]*\.[a-z]{1,8}", name))
    if is_path and " " not in name and (act == "edits" or name.endswith("/") or "edit" in text):
        return [_check(do, ON_EDIT, [], [f"**/{name.removeprefix('./').strip('/')}"])]
    if act == "commits":
        adding = _check(do, ON_COMMAND, [f"git add*{name}"], paths) | {"unless": [f"{name}."]}
        return [adding] if is_path else []
    if act == "edits" or name.lower() in STOP_WORDS - {"any"}:
        return []
    # "uv, not pip" spares `uv pip install`.
    chosen = re.search(rf"([\w-]+)`?, (?:not|never) `?{re.escape(name)}", text)
    spared = {"unless": [f"{chosen[1]} {name}"] if chosen else []}
    if act == "runs":
        return [_check(do, ON_COMMAND, [name], paths) | spared]
    if thing[0] == "`" or " " in name or _is_name(name):
        return [_check(do, ON_ANY, [name.removesuffix(")")], paths) | spared]
    is_tool = stem(name.lower()) in CHOICES
    if not (act == "uses" or is_tool or name in ("print", "eval")):
        return []
    # An everyday word counts only as a package, a call or a program.
    commands = [name] if is_tool else [f"{verb}* {name}" for verb in ("install", "add", "npm i")]
    return [
        _check(do, ON_EDIT, [form.format(name) for form in _IN_CODE], paths),
        _check(do, ON_COMMAND, commands, paths) | spared,
    ]


def _is_name(word: str) -> bool:
    if _SPELLED_AS_CODE.search(word):
        return True
    return (
        word.isalpha()
        and len(word) > 1
        and word.lower() not in STOP_WORDS
        and rarity(stem(word.lower())) == 1
    )


def _reminders(kind: str, text: str) -> list[Check]:
    """Of a dead end, what was tried and not what took its place; of a rule, what it turns from."""
    if kind == kinds.DEAD_END:
        turned_from = _SUCCESSOR.split(text)[0]
        focus = next((part for part in _REASON.split(turned_from) if _telling(part)), "")
    else:
        turned_from = focus = " ".join(filter(_NEGATED.search, _REASON.split(text)))
    names = [
        word for word in _telling(turned_from) if _is_name(word) or stem(word.lower()) in CHOICES
    ]
    paths = [word.strip("`") for word in _THING.findall(text) if _is_a_path(word)]
    forms = {word: _opening(word) for word in _telling(focus) + names}
    plain = [form for word, form in forms.items() if word not in names and len(form) > 3]
    checks = [
        _check(REMIND, ON_EDIT, [], [f"**/{path.strip('/')}" for path in paths]),
        _check(REMIND, ON_ANY, [forms[name] for name in dict.fromkeys(names)], []),
        _check(REMIND, ON_EDIT, plain, []),
    ]
    return [check for check in checks if check["has"] or check["paths"]]


def _is_a_path(word: str) -> bool:
    return (
        "/" in word and word[0] != "/" and " " not in word and word.islower() and word != "and/or"
    )


def _telling(text: str) -> list[str]:
    found = (word.strip("`") for word in _THING.findall(text))
    return [
        word
        for word in found
        if len(word) > 2
        and not word[0].isdigit()
        and word.lower() not in STOP_WORDS
        and not _NEGATED.match(word)
        and (_SPELLED_AS_CODE.search(word) or rarity(stem(word.lower())) > TELLING)
    ]


def _opening(word: str) -> str:
    """Return what the word's other forms begin with."""
    word = word.lower().removesuffix("()")
    root = stem(word)
    return root if len(root) > 3 and word.startswith(root) else word
