"""A change as sets of terms: what it adds, statement by statement, and what lies around that."""

import re
from collections import Counter
from itertools import pairwise

from memlora.analysis.bans import PART, joined
from memlora.guard.changes import CREATE, RUN, Change
from memlora.guard.source import extension, is_prose_file, split_source
from memlora.text.words import stem, words

MAX_STATEMENTS = 3_000
MAX_LINE_CHARS = 1_000
MAX_STATEMENT_LINES = 8
MAX_REMARK_CHARS = 4_000
NEARBY_STATEMENTS = 3
MAX_ENCLOSING_DISTANCE = 200

# Terms that no text spells: the lexicon names them to say what kind of step it means.
INSTALLS, IMPORTS, COMMAND = "@install", "@import", "@command"

SWITCHED_OFF = frozenset(("fals", "off", "none", "disabl"))

# A mark, text that hints at it, and its shape. A pattern is compiled only once its hint is seen.
_SHAPES = (
    ("@any", (":any", ": any", "<any", "as any"), r"(?::|<|\bas) ?any\b(?!\()"),
    ("@bang", ("!",), r"""[\w)\]]!(?![=(\[{\w"'])"""),
    (
        "@bare",
        ("except:", "catch {", "catch (...", "rescue"),
        r"^except:|catch (?:\(\.\.\.\) )?\{ ?\}|^rescue$",
    ),
    ("@built", ("${", 'f"', "f'", '" +', "' +", '" %', "format", "printf", "#{", '$"'), ""),
    ("@constant", ('"', "'"), r"""\w["']? ?(?::?=|:) ?["'][^"'$<{ ]{6,}["'],?;?$"""),
    ("@hex", ("#",), r"#[0-9a-fA-F]{3,8}\b"),
    ("@star", ("*",), r"""(?i)(?:select |import |["'.:])\*(?!\*)"""),
    (
        "@sql",
        ("select ", "insert into", "delete from", " set "),
        r"""(?:^|["'`] ?)(?:SELECT |INSERT INTO|DELETE FROM|UPDATE \S+ SET)"""
        r"""|["'`](?:select .{1,200} from |insert into|delete from|update \S+ set)""",
    ),
)
_IMPORT_WORDS = frozenset(("from", "import", "include", "require", "use", "using", "extern"))
_INSTALL_VERBS = frozenset(("add", "get", "i", "install", "require"))
_NOT_INSTALLERS = frozenset(("curl", "git", "helm", "http", "kubectl", "redis"))
_MANIFESTS = (
    "build.gradle",
    "cargo.toml",
    "composer.json",
    "gemfile",
    "go.mod",
    "libs.versions",
    "package.json",
    "package.swift",
    "podfile",
    "pom.xml",
    "pubspec.yaml",
    "pyproject.toml",
    "requirements",
)
_DEPENDENCY = r"""[=^~:" ]v?\d+\.\d|[>=]=\d|^(?:gem|pod) |<artifactid>"""
_SCRIPTS = frozenset(("bash", "dockerfile", "justfile", "makefile", "mk", "sh"))
_stems: dict[str, str] = {}


def code_terms(text: str) -> set[str]:
    """Return `joined` of every run of up to LONGEST_TERM words."""
    found: set[str] = set()
    one_back = two_back = ""
    for word in words(text):
        last = _stems.get(word) or _stems.setdefault(word, stem(word))
        found.update((last, one_back + last, two_back + one_back + last))
        one_back, two_back = word, one_back
    return found


def _parts(text: str) -> set[str]:
    """Return the starts and ends of words, since packages run names together: `algoliasearch`."""
    return {
        part + PART
        for word in words(text)[:40]
        for size in range(4, min(len(word) - 1, 16))
        for part in (word[:size], word[-size:])
    }


class Statement:
    """`added` has the terms of its new lines, and `whole` those of all its lines."""

    __slots__ = ("added", "text", "whole")

    def __init__(self, text: str, added: set[str], whole: set[str]) -> None:
        self.text, self.added, self.whole = text, added, whole

    def brings_in(self) -> bool:
        return INSTALLS in self.whole or IMPORTS in self.whole

    def names(self) -> tuple[set[str], set[str]]:
        """Return the terms that are whole names here, and those of them that it calls."""
        whole, called = set[str](), set[str]()
        run: list[list[str]] = []
        found = re.findall(r"(\w+)(\W*)", self.text)
        for (name, after), (_, later) in pairwise([*found, ("", "")]):
            call = after.startswith(("(", "!(", "<", "::")) or (after == "." and later[:1] == "(")
            if pieces := words(name):
                run = [pieces, *(earlier + pieces for earlier in run[:2])]
                whole.update(map(joined, run))
                called.update(map(joined, run) if call else ())
        return whole, called


class Reading:
    """One change, ready to be compared with bans.

    `fresh` has the terms that it holds more often than before, and `gone` those it holds less.
    """

    def __init__(self, change: Change, path: str) -> None:
        """`path` is the change's own, relative to the project."""
        self.action, self.path = change.action, path
        self.place = code_terms(path)
        before: list[str] = []
        if change.action == RUN:
            self._after, remarks = [line for line in change.after.splitlines() if line.strip()], ""
        else:
            self.place.add("." + extension(path))
            before, _ = split_source(change.before, path)
            self._after, remarks = split_source(change.after, path)
        self._remarks = "" if is_prose_file(path) else remarks
        self._groups = _grouped(self._after)
        self.statements = self._statements(self._groups, before)
        removed = self._statements(_grouped(before), self._after) if self.statements else {}
        more, less = (
            Counter(term for found in side.values() for term in found.added)
            for side in (self.statements, removed)
        )
        self.fresh, self.gone = set(more - less), less.keys() - more.keys()
        if self.gone & (SWITCHED_OFF | {"0"}):  # Switching a thing on adds it.
            self.fresh = set(more)
        self.terms = self.place.union(more, less)
        self._elsewhere: set[str] | None = None

    def enclosing(self, at: int) -> set[str]:
        """Return the terms of the function, loop or section heads that a statement stands under."""
        heads, depth = [], _indent(self._groups[at][0])
        for group in reversed(self._groups[max(0, at - MAX_ENCLOSING_DISTANCE) : at]):
            if _indent(group[0]) < depth and len(group[0].strip()) > 2:
                heads.append(group[0][:MAX_LINE_CHARS])
                depth = _indent(group[0])
        return code_terms(" ".join(heads))

    def nearby(self, at: int) -> set[str]:
        groups = self._groups[max(0, at - NEARBY_STATEMENTS) : at + NEARBY_STATEMENTS + 1]
        return code_terms(" ".join(line[:MAX_LINE_CHARS] for group in groups for line in group))

    def elsewhere(self) -> set[str]:
        """Return the terms that tell what the file is about: its head and its comments."""
        if self._elsewhere is None:
            head = " ".join(self._after)[:MAX_REMARK_CHARS]
            self._elsewhere = code_terms(f"{head} {self._remarks[:MAX_REMARK_CHARS]}")
        return self._elsewhere

    def _statements(self, groups: list[list[str]], other_side: list[str]) -> dict[int, Statement]:
        """Return, by position, the statements with a line that the other side lacks."""
        found: dict[int, Statement] = {}
        others = set(map(str.strip, other_side))
        for at, group in enumerate(groups):
            lines = [line.strip() for line in group]
            new = [line[:MAX_LINE_CHARS] for line in lines if line not in others]
            if new and len(found) < MAX_STATEMENTS:
                text = " ".join(line[:MAX_LINE_CHARS] for line in lines)
                added = code_terms(" ".join(new)) | self._marks(text)
                if "://" in text or not added.isdisjoint((COMMAND, IMPORTS)):
                    added |= _parts(" ".join(new))
                whole = added if len(new) == len(group) else added | code_terms(text)
                found[at] = Statement(text, added, whole)
        return found

    def _marks(self, text: str) -> set[str]:
        marks = {"." + extension(self.path)} if self.action == CREATE else set()
        lower = text.lower()
        for mark, hints, shape in _SHAPES:
            if any(hint in lower for hint in hints) and re.search(shape, text):
                marks.add(mark)
        tokens = lower.lstrip("#").split()[:8]
        if self.action == RUN or extension(self.path) in _SCRIPTS or "run:" in tokens[:2]:
            marks.add(COMMAND)
            if _installs(tokens):
                marks.add(INSTALLS)
        elif self.path.lower().rpartition("/")[2].startswith(_MANIFESTS):
            marks.add(IMPORTS)
            if re.search(_DEPENDENCY, lower) and "version" not in lower[:12]:
                marks.add(INSTALLS)
        elif (
            (tokens and tokens[0] in _IMPORT_WORDS)
            or "require(" in text
            or text.startswith("library(")
        ):
            marks.add(IMPORTS)
        return marks


def _installs(tokens: list[str]) -> bool:
    """Tell `npm install left-pad` from a bare `npm install` and from `git add .`."""
    operands = [token for token in tokens if not token.startswith("-")]
    if not operands or operands[0] in _NOT_INSTALLERS or {"-r", "-e"}.intersection(tokens):
        return False
    return not _INSTALL_VERBS.isdisjoint(operands[1:-1][:3])


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _grouped(lines: list[str]) -> list[list[str]]:
    """Join the lines of a call that is spread over several."""
    groups: list[list[str]] = []
    depth = 0
    for line in lines:
        last = groups[-1] if groups else []
        goes_on = last and (depth > 0 or line.lstrip()[0] == "." or last[-1].endswith("\\"))
        if goes_on and len(last) < MAX_STATEMENT_LINES:
            last.append(line)
        else:
            groups.append([line])
            depth = 0
        opens_block = line.endswith("{") and not line.endswith(("({", ", {"))
        depth = 0 if opens_block else depth + line.count("(") - line.count(")")
    return groups
