"""JavaScript's and TypeScript's imports: relative, through `tsconfig.json`, and of workspaces."""

import functools
import json
import posixpath
import re
from collections.abc import Iterator

from memlora.symbols.resolving.layout import Layout, folder_of, folders_above, join, table

MAX_EXTENDS = 5
_EXTENSIONS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts")
_CONFIGS = ("tsconfig.json", "tsconfig.app.json", "jsconfig.json")
# Strings are matched so that what they hold is kept.
_STRING = r'("(?:[^"\\]|\\.)*+"?)'
_COMMENTS = re.compile(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)", re.S)
_TRAILING_COMMAS = re.compile(_STRING + r"|,(?=\s*+[]}])", re.S)

Aliases = list[tuple[str, str]]  # a pattern and its target; each may hold one `*`


class ScriptResolver:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._packages = {
            str(self._json(path).get("name")): path for path in layout.named("package.json")
        }
        self._aliases = functools.cache(self._find_aliases)

    def resolve(self, importer: str, written: str) -> list[str]:
        written = written.partition("?")[0]
        if written.startswith("."):
            bases = [join(folder_of(importer), written)]
        else:
            bases = [*self._through_aliases(importer, written), *self._in_workspace(written)]
        return self._layout.first(path for base in bases for path in _spellings(base))

    def _through_aliases(self, importer: str, written: str) -> Iterator[str]:
        aliases = next(filter(None, map(self._aliases, folders_above(importer))), [])
        for pattern, target in aliases:
            before, star, after = pattern.partition("*")
            if written == pattern or (star and written.startswith(before)):
                yield join(target.replace("*", written[len(before) :].removesuffix(after)))

    def _in_workspace(self, written: str) -> Iterator[str]:
        parts = written.split("/")
        length = 2 if written.startswith("@") else 1
        if manifest := self._packages.get("/".join(parts[:length])):
            folder = folder_of(manifest)
            yield join(folder, "src", *parts[length:])
            yield join(folder, *parts[length:])
            if len(parts) == length and isinstance(main := self._json(manifest).get("main"), str):
                yield join(folder, main)

    def _find_aliases(self, folder: str) -> Aliases:
        found = [alias for name in _CONFIGS for alias in self._aliases_in(join(folder, name), 0)]
        return sorted(found, key=lambda alias: -len(alias[0].partition("*")[0]))

    def _aliases_in(self, path: str, depth: int) -> Aliases:
        config = self._json(path)
        base_url = table(config, "compilerOptions").get("baseUrl")
        base = join(folder_of(path), str(base_url or ""))
        aliases = [
            (pattern, join(base, str(target)))
            for pattern, targets in table(config, "compilerOptions", "paths").items()
            if isinstance(targets, list)
            for target in targets
        ]
        if base_url:
            aliases.append(("*", join(base, "*")))
        if isinstance(parent := config.get("extends"), str) and depth < MAX_EXTENDS:
            inherited = join(folder_of(path), parent.removesuffix(".json") + ".json")
            aliases += self._aliases_in(inherited, depth + 1)
        return aliases

    def _json(self, path: str) -> dict[str, object]:
        plain = _TRAILING_COMMAS.sub(r"\1", _COMMENTS.sub(r"\1", self._layout.read(path)))
        try:
            return table(json.loads(plain))
        except (ValueError, RecursionError):
            return {}


def _spellings(base: str) -> Iterator[str]:
    yield base
    stem, extension = posixpath.splitext(base)
    # TypeScript is imported under the name of what it compiles to.
    for start in (stem if extension in _EXTENSIONS else base, join(base, "index")):
        yield from (start + ending for ending in _EXTENSIONS)
