"""The rules that a repository already has, in the working tree or at a commit."""

import os
import posixpath
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from memlora import kinds
from memlora.actions import team_file
from memlora.actions.drafts import Draft
from memlora.clients import CLIENTS
from memlora.errors import MemloraError
from memlora.extraction import rule_text
from memlora.git import Git
from memlora.models.extractor import guess_type
from memlora.store.events import statement_id
from memlora.text.redact import redact

MAX_FILES, MAX_RULES = 500, 10_000
MAX_IMPORT_DEPTH = 5
# In the inbox, a client's own notes rank with the likelier candidates.
OWN_MEMORY_SCORE = 3.5

_NAMES = ("AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", ".cursorrules")
_FOLDERS = (".claude/rules", ".cursor/rules")
_SKIPPED_FOLDERS = frozenset(
    ("node_modules", "vendor", "third_party", "venv", "fixtures", "testdata")
)


@dataclass
class RuleFiles:
    """`read` returns a file's bytes by its path from the root, or None."""

    names: list[str]
    read: Callable[[str], bytes | None]
    faults: dict[str, str] = field(default_factory=dict)  # by file: why it could not be used
    opened: set[str] = field(default_factory=set)

    def drafts(self) -> list[Draft]:
        """Return each rule once, however many files hold it. Their times are left at zero."""
        found: dict[tuple[str, ...], Draft] = {}
        for name in self.names[:MAX_FILES]:
            for draft in (
                self._team_rules() if name == team_file.NAME else self._rules(name, name, 0, set())
            ):
                first = found.setdefault((draft.text, *draft.paths), draft)
                first.loaded_by = " ".join(
                    sorted({*first.loaded_by.split(), *draft.loaded_by.split()})
                )
        return list(found.values())[:MAX_RULES]

    def _text(self, name: str) -> str:
        self.opened.add(name)
        content = self.read(name) or b""
        if len(content) > team_file.MAX_BYTES or b"\0" in content:
            self.faults[name] = f"{name} is not UTF-8 text of at most {team_file.MAX_BYTES} bytes."
            return ""
        return content.decode("utf-8-sig", "replace").replace("\r\n", "\n")

    def _team_rules(self) -> Iterator[Draft]:
        try:
            for line, entry in team_file.parse(self._text(team_file.NAME)):
                draft = _draft(team_file.NAME, line, entry.text or "", entry.paths or [])
                vars(draft).update({"standing": True} | entry.given())
                yield draft
        except MemloraError as error:
            self.faults[team_file.NAME] = str(error)

    def _rules(self, name: str, through: str, depth: int, seen: set[str]) -> Iterator[Draft]:
        """`through` is the file that a client would open first, and that imports this one."""
        seen.add(name)
        text, folder = self._text(name), _folder_of(through)
        paths = [posixpath.join(folder, glob) for glob in rule_text.scope_of(text)]
        readers = [c.name for c in CLIENTS if c.loads(through, depth > 0, self.names)]
        for line, said in rule_text.statements_in(text):
            draft = _draft(name, line, said, paths or ([f"{folder}/**"] if folder else []))
            draft.loaded_by = " ".join(readers)
            yield draft
        for imported in rule_text.imports_of(text) if depth < MAX_IMPORT_DEPTH else ():
            path = posixpath.normpath(posixpath.join(posixpath.dirname(name), imported))
            is_prose = path.endswith((".md", ".mdc", ".txt")) and not path.startswith(("..", "/"))
            if is_prose and path not in seen and len(self.opened) < MAX_FILES:
                yield from self._rules(path, through, depth + 1, seen)


def in_working_tree(root: str) -> RuleFiles:
    top = Path(root).resolve()

    def read(name: str) -> bytes | None:
        path = (top / name).resolve()  # A link must not bring in the user's other files.
        if not path.is_relative_to(top) or not path.is_file():
            return None
        with path.open("rb") as file:
            return file.read(team_file.MAX_BYTES + 1)

    # Git does not list what it ignores, and people ignore their own rule files.
    near = [*(top / name for name in (*_NAMES, ".claude/CLAUDE.md", team_file.NAME))]
    near += [path for folder in _FOLDERS for path in top.glob(f"{folder}/**/*.md*")]
    names = [path.relative_to(top).as_posix() for path in near if path.is_file()]
    return RuleFiles(_rule_files([*names, *_listed(top)]), read)


def at_commit(git: Git, commit: str) -> RuleFiles:
    def read(name: str) -> bytes | None:
        done = git.attempt("cat-file", "blob", f"{commit}:{name}")
        return None if done.returncode else done.stdout

    return RuleFiles(_rule_files(git.records("ls-tree", "-r", "-z", "--name-only", commit)), read)


def own_memories(paths: Iterable[Path]) -> Iterator[Draft]:
    """Yield a candidate for each statement in the notes that a client keeps by itself."""
    for path in paths:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(team_file.MAX_BYTES)
        for line, said in rule_text.statements_in(text):
            draft = _draft(str(path), line, said, [])
            draft.trust, draft.authority, draft.score = (
                kinds.CANDIDATE,
                kinds.ASSISTANT,
                OWN_MEMORY_SCORE,
            )
            yield draft


def _listed(top: Path) -> list[str]:
    patterns = [f"*/{name}" for name in _NAMES] + [f"*/{folder}/*" for folder in _FOLDERS]
    try:
        return Git(top).records("ls-files", "-z", "-co", "--exclude-standard", "--", *patterns)
    except MemloraError:  # Outside git, look two folders down.
        found = (
            path
            for depth in ("*", "*/*")
            for name in _NAMES
            for path in top.glob(f"{depth}/{name}")
        )
        return [path.relative_to(top).as_posix() for path in found]


def _rule_files(names: Iterable[str]) -> list[str]:
    """The team's file comes first, since its rules have their checks written out."""
    wanted = {
        name
        for name in names
        if _SKIPPED_FOLDERS.isdisjoint(name.split("/"))
        and (
            name == team_file.NAME
            or posixpath.basename(name) in _NAMES
            or (name.endswith((".md", ".mdc")) and any(f"/{f}/" in f"/{name}" for f in _FOLDERS))
        )
    }
    return sorted(wanted, key=lambda name: (name != team_file.NAME, name.count("/"), name))


def _folder_of(name: str) -> str:
    """Return the folder that a rule file speaks for."""
    folder = f"/{posixpath.dirname(name)}/"
    return folder.partition("/.claude/")[0].partition("/.cursor/")[0].strip("/")


def _draft(name: str, line: int, said: str, paths: list[str]) -> Draft:
    text = redact(said)[: kinds.MAX_MEMORY_CHARS]
    kind = guess_type(text)
    # What only describes the project, or holds for a part of it, comes when it is relevant.
    standing = not paths and kind != kinds.DECISION
    statement = statement_id(os.fsencode(name).decode(errors="replace"), "\0".join([text, *paths]))
    return Draft(
        statement,
        kind,
        text,
        kinds.EXPLICIT,
        0,
        "file",
        standing=standing,
        paths=paths,
        file=name,
        line=line,
    )
