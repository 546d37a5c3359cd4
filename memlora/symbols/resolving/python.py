"""Python's imports: relative, from the root or `src`, and of any package in the checkout."""

import functools
from collections import defaultdict

from memlora.symbols.resolving.layout import Layout, folder_of, folders_above, join

_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")


class PythonResolver:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._packages = {folder_of(path) for path in layout.named("__init__.py")}
        self._homes = defaultdict(list)  # a top-level package's name to the folders that hold one
        for package in sorted(self._packages):
            home, _, name = package.rpartition("/")
            if home not in self._packages:
                self._homes[name].append(home)
        self._search_path = functools.cache(self._find_search_path)
        self._resolve_in = functools.cache(self._find_files)

    def resolve(self, importer: str, written: str) -> list[str]:
        return self._resolve_in(folder_of(importer), written)

    def _find_files(self, folder: str, written: str) -> list[str]:
        module, _, name = written.partition(":")
        dotted = module.lstrip(".")
        if dots := len(module) - len(dotted):
            roots = [folder, *folders_above(folder)][dots - 1 : dots]
        else:
            homes = self._homes.get(dotted.partition(".")[0], [])
            roots = [*self._search_path(folder), *homes]
        relative = dotted.replace(".", "/")
        for root in roots:
            base = f"{root}/{relative}".strip("/")
            stems = [f"{base}/{name}", base] if name else [base]
            candidates = ((stem + ending).lstrip("/") for stem in stems for ending in _ENDINGS)
            if found := self._layout.first(candidates):
                return found
        return []

    def _find_search_path(self, folder: str) -> list[str]:
        """A package's folder is not on the path, or its `json.py` would hide the real one."""
        above = [folder, *folders_above(folder)]
        plain = [home for home in above if not home or home not in self._packages]
        return [*plain, *(join(home, "src") for home in plain)]
