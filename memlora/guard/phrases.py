"""Finding a check's phrase in a text. Both are in lower case here, and time is linear."""

import re

# An index finds the phrases that may occur in a text by how one of their words starts.
KEY_CHARS = 6
ALWAYS = ""

_WORD = re.compile(r"[a-z0-9]+")
_FORCE = {"-f": "--force"}
_INSTALLS = {"-g": "--global", "-d": "--save-dev"} | _FORCE
_SYNONYMS = {
    "git": {"-u": "--set-upstream", "-a": "--all"} | _FORCE,
    "git commit": {"-n": "--no-verify", "-s": "--signoff", "-a": "--all"},
    "rm": {"-r": "--recursive"} | _FORCE,
    **dict.fromkeys(("cp", "ln", "mv"), _FORCE),
    **dict.fromkeys(("bun", "npm", "pnpm", "yarn"), _INSTALLS),
}


def starts(phrase: str, text: str, whole: bool = False) -> list[int]:
    """Return where it occurs. It begins at a word's start and, if `whole`, ends at a
    token's end.
    """
    first, *rest = _pieces(phrase)
    found, at = [], text.find(first)
    while at >= 0:
        end = at + len(first)
        if not _joins(text[at - 1 : at], first[0], whole):
            line_end = (text.find("\n", end) + 1 or len(text)) if rest else end
            for piece in rest:
                if (end := text.find(piece, end, line_end)) < 0:
                    break
                end += len(piece)
            if end < 0:  # No later start on this line could do better.
                end = line_end
            elif not (whole and _goes_on((rest or [first])[-1], text[end : end + 1])):
                found.append(at)
        at = text.find(first, end)
    return found


def _pieces(phrase: str) -> list[str]:
    pieces = phrase.replace("\\*", "\0").split("*")
    return [piece.replace("\0", "*") for piece in pieces if piece] or ["*"]


def _is_letter(char: str) -> bool:
    """Chinese and Japanese have no spaces, so a word may start anywhere in them."""
    return char.isalnum() and char < "\u2e80"


def _joins(before: str, first: str, whole: bool) -> bool:
    if first == "-":
        return whole and (before == "-" or _is_letter(before))
    return _is_letter(first) and (_is_letter(before) or (whole and before == "_"))


def _goes_on(piece: str, after: str) -> bool:
    is_flag = piece.rpartition(" ")[2].startswith("-")
    return _is_letter(piece[-1]) and (
        _is_letter(after) or after == "_" or (is_flag and after == "-")
    )


def spellings(program: str, arguments: list[str]) -> set[str]:
    """Return a command's flags, each in its short and its long spelling."""
    verb = " ".join([program, *arguments[:1]])
    flags = {flag for word in arguments for flag in _flags(word.lower())}
    if verb == "git push" and any(word.startswith("+") for word in arguments):
        flags.add("-f")
    for short, long in (_SYNONYMS.get(verb) or _SYNONYMS.get(program, {})).items():
        if short in flags or long in flags:
            flags |= {short, long}
    return flags


def _flags(word: str) -> list[str]:
    if word.startswith("--"):
        return [word, word.partition("=")[0]]
    return [f"-{letter}" for letter in word[1:]] if word[:1] == "-" and len(word) < 6 else []


def without_flags(phrase: str) -> tuple[str, set[str]]:
    """Part `git push -f` into its words, and flags that may stand anywhere in the command."""
    tokens = phrase.replace("*-", "* -").split()
    flags = {token: _flags(token)[: 1 if token[:2] == "--" else 4] for token in tokens}
    words = " ".join(token for token in tokens if not flags[token]).rstrip("* ")
    return words, {flag for found in flags.values() for flag in found}


def key_of(phrase: str) -> str:
    """Return a key that is among the `keys_in` of every text that holds the phrase."""
    plain = " ".join(token for token in _pieces(phrase)[0].split() if not token.startswith("-"))
    words = _WORD.findall(plain)  # What follows a star may begin within a word.
    return max(reversed(words), key=len, default=ALWAYS)[:KEY_CHARS]


def keys_in(text: str) -> set[str]:
    openings = {word[:KEY_CHARS] for word in _WORD.findall(text)}
    return {word[:size] for word in openings for size in range(1, len(word) + 1)} | {ALWAYS}
