"""Which file depends on which, by resolved imports and by the names that it uses."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from memlora.symbols.names import is_compound
from memlora.symbols.parsing.languages import language_of
from memlora.symbols.resolving.layout import Layout, folder_of
from memlora.symbols.resolving.resolvers import resolvers
from memlora.symbols.vocabulary import name_hash

# A name that more files define says nothing about which of them is meant.
MAX_DEFINERS = 3
# These can use another file's names only by importing, if only through a third file.
_MUST_IMPORT = ("python", "script", "rust")
_UNIMPORTED_WEIGHT = 0.5


@dataclass(eq=False)
class _File:
    id: int
    path: str
    family: str
    defines: dict[int, str]  # top-level names, by hash
    imports: list[str]
    imported: set["_File"] = field(default_factory=set)
    uses: Counter[int] = field(default_factory=Counter)  # how many files use each name


def link_files(db: sqlite3.Connection, root: str) -> None:
    """Rewrite `edges` and `used_names`: one new file can change what any import means."""
    files = _load(db)
    _resolve_imports(root, files)
    definers: dict[str, dict[int, list[_File]]] = defaultdict(lambda: defaultdict(list))
    for file in files.values():
        for name in file.defines:
            definers[_scope(file)][name].append(file)
    db.execute("DELETE FROM edges")
    query = "SELECT file, hashes FROM identifiers WHERE file IN (SELECT file FROM outlines)"
    for number, identifiers in db.execute(query):
        file = files[number]
        mentioned = set(memoryview(identifiers).cast("I")).difference(file.defines)
        edges = _edges(file, mentioned, definers[_scope(file)])
        db.executemany("INSERT INTO edges VALUES (?, ?, ?, ?)", edges)
    db.execute("DELETE FROM used_names")
    db.executemany(
        "INSERT INTO used_names VALUES (?, ?)",
        (
            (file.id, json.dumps({file.defines[name]: uses for name, uses in file.uses.items()}))
            for file in files.values()
        ),
    )


def _load(db: sqlite3.Connection) -> dict[int, _File]:
    """Files without an outline are loaded too, as a stylesheet or the like can be imported."""
    files = {}
    for number, path, defines, imports in db.execute(
        """SELECT id, path, coalesce(defines, '[]'), coalesce(imports, '[]')
        FROM files LEFT JOIN outlines ON file = id WHERE skipped IS NULL"""
    ):
        language = language_of(path)
        names = {name_hash(name): name for name in json.loads(defines)}
        family = language.family if language else ""
        files[number] = _File(number, path, family, names, json.loads(imports))
    return files


def _resolve_imports(root: str, files: dict[int, _File]) -> None:
    by_path = {file.path: file for file in files.values()}
    by_family = resolvers(Layout(root, by_path))
    for file in files.values():
        for written in file.imports:
            paths = by_family[file.family].resolve(file.path, written)
            file.imported.update(by_path[path] for path in paths if path != file.path)


def _scope(file: _File) -> str:
    """Files of one scope may mean each other's names without importing each other."""
    return f"go {folder_of(file.path)}" if file.family == "go" else file.family


def _edges(
    file: _File, mentioned: set[int], definers: dict[int, list[_File]]
) -> Iterator[tuple[int, int, float, bool]]:
    used = {target: target.defines.keys() & mentioned for target in file.imported}
    if file.family == "go":
        used = _narrowed_to_files(used)
    unexplained = (definers.keys() & mentioned).difference(*used.values())
    for name in unexplained:
        if len(definers[name]) <= MAX_DEFINERS:
            for target in definers[name]:
                if _may_mean(file, target, target.defines[name]):
                    used.setdefault(target, set()).add(name)
    for target, names in used.items():
        target.uses.update(names)
        imported = target in file.imported
        weight = (1 + len(names)) ** 0.5 * (1 if imported else _UNIMPORTED_WEIGHT)
        yield file.id, target.id, weight, imported


def _narrowed_to_files(used: dict[_File, set[int]]) -> dict[_File, set[int]]:
    """Of each imported Go package, keep the files whose exported names are used, if any are."""
    exported = {
        target: {name for name in names if target.defines[name][0].isupper()}
        for target, names in used.items()
    }
    known = {folder_of(target.path) for target, names in exported.items() if names}
    return {t: names for t, names in exported.items() if names or folder_of(t.path) not in known}


def _may_mean(file: _File, target: _File, name: str) -> bool:
    """Whether a mention of a name can be taken as a use of a file that is not imported."""
    stands_out = is_compound(name) or (name.istitle() and len(name) > 2)
    if stands_out and file.family in _MUST_IMPORT:
        return any(target in middle.imported for middle in file.imported)
    return stands_out
