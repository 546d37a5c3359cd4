"""Which checks a call sets off. The hook, `memlora check` and workspaces all ask `decide`."""

import os

from memlora.guard.checks import ON_ANY, ON_COMMAND, ON_EDIT, REMIND, STRONGEST_FIRST, Check
from memlora.guard.effects import Effect, Run
from memlora.guard.phrases import keys_in, starts, without_flags
from memlora.text.globs import fits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, Protocol

    class Rules(Protocol):
        def checks(self, keys: set[str]) -> Iterable[tuple[Any, Check]]:
            """Return at least the checks that have one of the keys, each after where it is from."""

        def memory(self, place: Any) -> tuple[Any, list[str]] | None:
            """Return the memory there and the globs that it holds for, if it holds at all."""


_OPERATORS = frozenset("|&;>")
# It spells out the phrases of its own checks.
TEAM_FILE = ".memlora/rules.toml"
_DATA_FILES = (".lock", ".json", ".toml", ".yaml", ".yml", ".md", ".txt")


class Finding:
    """`phrase` is the check's own, and is empty if the path alone set it off."""

    def __init__(self, memory: "Any", check: Check, phrase: str, path: str) -> None:
        self.memory, self.check, self.phrase, self.path = memory, check, phrase, path
        self.do: str = check["do"]


def decide(rules: "Rules", root: str, effects: list[Effect]) -> list[Finding]:
    """Return every check that fires, once for each path, the strongest first."""
    inside = os.path.join(os.path.realpath(root), "")
    runs = [effect for effect in effects if isinstance(effect, Run)]
    parts: list[_Edit | _Command] = [_Command(run, _within(inside, run.path), runs) for run in runs]
    for effect in effects:
        # A scratch file outside the project breaks no rule of its code.
        if not isinstance(effect, Run) and (path := _within(inside, effect.path)):
            parts.append(_Edit(effect, path))
    keys = keys_in("\n".join(f"{part.path.lower()}\n{part.text}" for part in parts))
    found = []
    for place, check in rules.checks(keys) if parts else ():
        fired = {part.path: hit for part in parts if (hit := _fires(check, part)) is not None}
        if fired and (held := rules.memory(place)):
            found += [
                Finding(held[0], check, hit, at) for at, hit in fired.items() if fits(at, held[1])
            ]
    return sorted(found, key=lambda finding: STRONGEST_FIRST.index(finding.do))


def _within(inside: str, path: str) -> str:
    """Return a path from the project's root; "" for the root, and for what is outside it."""
    real = os.path.realpath(path.replace("\0", ""))
    return real[len(inside) :].replace(os.sep, "/") if real.startswith(inside) else ""


def _fires(check: Check, part: "_Edit | _Command") -> str | None:
    if check.get("on", ON_ANY) not in (ON_ANY, part.kind):
        return None
    has: list[str] = check.get("has") or []
    phrase = next((each for each in has if part.holds(each.lower(), check)), None) if has else ""
    if phrase is None or not part.is_in(check.get("paths") or []):
        return None
    spared = any(starts(each.lower(), part.excuses(check)) for each in check.get("unless") or [])
    return None if spared else phrase


def _is_whole(check: Check, phrase: str) -> bool:
    """A derived phrase is a whole token, but a mere reminder's long word may begin one."""
    is_an_opening = check["do"] == REMIND and len(phrase) > 4 and phrase.isalpha()
    return bool(check.get("derived")) and not is_an_opening


def _heeds_talk(check: Check) -> bool:
    """A reminder that someone wrote is worth giving for a mere mention."""
    return check["do"] == REMIND and not check.get("derived")


class _Edit:
    kind = ON_EDIT

    def __init__(self, effect: Effect, path: str) -> None:
        self.path = path
        self._sides = effect.before.lower(), effect.after.lower()
        old = set(map(str.strip, self._sides[0].splitlines()))
        self.text = "\n".join(
            line for line in self._sides[1].splitlines() if line.strip() not in old
        )
        self._split: list[tuple[str, list[str], str]] = []

    def is_in(self, globs: list[str]) -> bool:
        return fits(self.path, globs)

    def excuses(self, check: Check) -> str:
        return self.text

    def holds(self, phrase: str, check: Check) -> bool:
        """Tell whether the edit adds an occurrence. A line that is only reworded adds none."""
        whole = _is_whole(check, phrase)
        if self.path == TEAM_FILE or ("\n" not in phrase and not starts(phrase, self.text, whole)):
            return False
        if _heeds_talk(check):
            return "\n" not in phrase or bool(starts(phrase, self._sides[1]))
        if not self._split:
            from memlora.guard.source import split_source

            self._split = [split_source(side, self.path) for side in self._sides]
        # Whoever names the files means their prose too. A phrase may also open a comment.
        means_prose = bool(check.get("paths")) and not check.get("derived")
        before, after = (
            len(starts(phrase, f"{code}\n{prose}" if means_prose else code, whole))
            + sum(0 in starts(phrase, comment, whole) for comment in comments)
            for code, comments, prose in self._split
        )
        return after > before


class _Command:
    kind = ON_COMMAND

    def __init__(self, run: Run, folder: str, script: list[Run]) -> None:
        self.path, self._run, self._script = folder, run, script
        self._typed, self._deeds = run.after.lower(), run.deeds.lower()
        self._words = " ".join(run.words).lower()
        self.text = "\n".join((run.onward.lower(), self._deeds, self._words, run.talk.lower()))

    def is_in(self, globs: list[str]) -> bool:
        operands = (os.path.normpath(os.path.join(self.path, w)) for w in self._run.words[1:])
        return fits(self.path, globs) or any(fits(w.replace(os.sep, "/"), globs) for w in operands)

    def excuses(self, check: Check) -> str:
        """`npm test && git commit` excuses the commit, but one push does not excuse another."""
        phrases = [phrase.lower() for phrase in check.get("has") or []]
        typed = [run.after.lower() for run in self._script if run is not self._run]
        others = [each for each in typed if not any(starts(phrase, each) for phrase in phrases)]
        return "\n".join([self._typed, self._deeds, self._run.talk.lower(), *others])

    def holds(self, phrase: str, check: Check) -> bool:
        run, whole = self._run, _is_whole(check, phrase)
        if whole and phrase.isalpha() and self._only_in_paths(phrase):
            return False
        if starts(phrase, self._deeds, whole):
            return True
        if _heeds_talk(check) and starts(phrase, run.talk.lower()):
            return True
        words, flags = without_flags(phrase)
        if flags and flags <= run.flags and (run.deeds or words):
            return not words or 0 in starts(words, self._words, whole)
        if not flags and 0 in starts(phrase, self._words, whole):
            return True
        if run.talk and flags and not {"'", '"'} & set(phrase):  # The flag is only talked about.
            return False
        typed = self._typed if _OPERATORS.isdisjoint(phrase) else run.onward.lower()
        if run.talk and "*" in phrase:
            typed = f"{typed} {run.talk.lower()}".replace("\n", " ")
        reach = run.reach if run.talk or not run.deeds else len(self._typed)
        return any(at < reach for at in starts(phrase, typed, whole))

    def _only_in_paths(self, name: str) -> bool:
        """`pytest tests/requests` uses no banned package, but `go get example.com/gorm` does."""
        words = [word for word in self.text.split() if name in word]
        return name not in self._words.partition(" ")[0] and all(map(_is_a_path, words))


def _is_a_path(word: str) -> bool:
    first, slash, _ = word.partition("/")
    names_a_package = first[:1] == "@" or first[-1:] == ":" or "." in first.strip(".")
    return word.endswith(_DATA_FILES) or bool(slash and not names_a_package)
