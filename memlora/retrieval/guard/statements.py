"""A change as sets of terms: what it adds, statement by statement, and what lies around that."""

import re

from memlora.analysis.bans import joined
from memlora.retrieval.guard.changes import CREATE, RUN, Change
from memlora.retrieval.guard.source import extension, is_prose_file, split_source
from memlora.words import stem, words

MAX_STATEMENTS = 3_000
MAX_LINE_CHARS = 1_000
MAX_STATEMENT_LINES = 8
MAX_REMARK_CHARS = 4_000
MAX_HISTORY_CHARS = 20_000
NEARBY_STATEMENTS = 3

# Terms that no text spells: the lexicon names them to say what kind of step it means.
INSTALLS, IMPORTS, COMMAND = "@install", "@import", "@command"

# A mark, text that hints at it, and its shape. A pattern is compiled only once its hint is seen.
_SHAPES = (
    ("@any", ("any",), r"(?::|<|\bas) ?any\b(?!\()"),
    ("@bang", ("!",), r"""[\w)\]]!(?![=(\[{\w"'])"""),
    ("@hex", ("#",), r"#[0-9a-fA-F]{3,8}\b"),
    ("@star", ("*",), r"""(?i)(?:select |import |["'.:])\*(?!\*)"""),
    (
        "@sql",
        ("select ", "insert into", "delete from", "update "),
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
_SCRIPTS = frozenset(("bash", "dockerfile", "justfile", "makefile", "mk", "sh", "yaml", "yml"))
_stems: dict[str, str] = {}


def code_terms(text: str) -> set[str]:
    """Return `joined` of every run of up to LONGEST_TERM words."""
    found = set()
    one_back = two_back = ""
    for word in words(text):
        last = _stems.get(word) or _stems.setdefault(word, stem(word))
        found.update((last, one_back + last, two_back + one_back + last))
        one_back, two_back = word, one_back
    return found


class Statement:
    __slots__ = ("added", "text", "whole")

    def __init__(self, text: str, added: set[str], whole: set[str]) -> None:
        self.text, self.added, self.whole = text, added, whole

    def brings_in(self) -> bool:
        return INSTALLS in self.whole or IMPORTS in self.whole

    def invokes(self) -> set[str]:
        """Return the terms that it imports, installs, runs or calls, and does not just mention."""
        if not self.whole.isdisjoint((INSTALLS, IMPORTS, COMMAND)):
            return self.whole
        called = re.findall(r"^@?\w+(?= [^=:]|$)|(?<!\w)\w+(?=!?\(|\.\w+\()", self.text)
        return {joined(pieces) for name in called if (pieces := words(name))}


class Reading:
    """One change, ready to be compared with bans."""

    def __init__(self, change: Change, path: str) -> None:
        """`path` is the change's own, relative to the project."""
        self.action, self._path = change.action, path
        self.place = code_terms(path)
        if change.action == RUN:
            self._before, self._after, remarks = [], change.after.splitlines(), ""
        else:
            self.place.add("." + extension(path))
            self._before, _ = split_source(change.before, path)
            self._after, remarks = split_source(change.after, path)
        self._remarks = "" if is_prose_file(path) else remarks
        self._groups = _grouped(self._after)
        self.statements = self._statements(self._groups, set(self._before))
        self.terms = self.place.union(*(found.added for found in self.statements.values()))
        self._elsewhere: set[str] | None = None
        self._had: set[str] | None = None
        self._removed: list[Statement] | None = None

    def nearby(self, at: int) -> set[str]:
        groups = self._groups[max(0, at - NEARBY_STATEMENTS) : at + NEARBY_STATEMENTS + 1]
        return code_terms(" ".join(line[:MAX_LINE_CHARS] for group in groups for line in group))

    def elsewhere(self) -> set[str]:
        """Return the terms that tell what the file is about: its head and its comments."""
        if self._elsewhere is None:
            head = " ".join(self._after)[:MAX_REMARK_CHARS]
            self._elsewhere = code_terms(f"{head} {self._remarks[:MAX_REMARK_CHARS]}")
        return self._elsewhere

    def had(self) -> set[str]:
        """Return the terms that the file held before."""
        if self._had is None:
            self._had = code_terms(" ".join(self._before)[:MAX_HISTORY_CHARS])
        return self._had

    def removed(self) -> list[Statement]:
        if self._removed is None:
            gone = self._statements(_grouped(self._before), set(self._after))
            self._removed = list(gone.values())
        return self._removed

    def _statements(self, groups: list[list[str]], others: set[str]) -> dict[int, Statement]:
        """Return, by position, the statements with a line that the other side lacks."""
        found: dict[int, Statement] = {}
        for at, group in enumerate(groups):
            fresh = [line[:MAX_LINE_CHARS] for line in group if line not in others]
            if fresh and len(found) < MAX_STATEMENTS:
                text = " ".join(line[:MAX_LINE_CHARS] for line in group)
                added = code_terms(" ".join(fresh)) | self._marks(text)
                whole = added if len(fresh) == len(group) else added | code_terms(text)
                found[at] = Statement(text, added, whole)
        return found

    def _marks(self, text: str) -> set[str]:
        marks = {"." + extension(self._path)} if self.action == CREATE else set()
        lower = text.lower()
        for mark, hints, shape in _SHAPES:
            if any(hint in lower for hint in hints) and re.search(shape, text):
                marks.add(mark)
        tokens = lower.lstrip("#").split()[:8]
        if self.action == RUN or extension(self._path) in _SCRIPTS:
            marks.add(COMMAND)
            if _installs(tokens):
                marks.add(INSTALLS)
        elif self._path.lower().rpartition("/")[2].startswith(_MANIFESTS):
            marks.add(IMPORTS)
        elif (tokens and tokens[0] in _IMPORT_WORDS) or "require(" in text:
            marks.add(IMPORTS)
        return marks


def _installs(tokens: list[str]) -> bool:
    """Tell `npm install left-pad` from a bare `npm install` and from `git add .`."""
    operands = [token for token in tokens if not token.startswith("-")]
    if not operands or operands[0] in _NOT_INSTALLERS or {"-r", "-e"}.intersection(tokens):
        return False
    return not _INSTALL_VERBS.isdisjoint(operands[1:-1][:3])


def _grouped(lines: list[str]) -> list[list[str]]:
    """Join the lines of a call that is spread over several."""
    groups: list[list[str]] = []
    depth = 0
    for line in lines:
        last = groups[-1] if groups else []
        goes_on = last and (depth > 0 or line[0] == "." or last[-1].endswith("\\"))
        if goes_on and len(last) < MAX_STATEMENT_LINES:
            last.append(line)
        else:
            groups.append([line])
            depth = 0
        opens_block = line.endswith("{") and not line.endswith(("({", ", {"))
        depth = 0 if opens_block else depth + line.count("(") - line.count(")")
    return groups
