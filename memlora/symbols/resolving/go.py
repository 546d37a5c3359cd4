"""Go's imports. Each names a package, so it resolves to all of a folder's files."""

import re
from collections import defaultdict

from memlora.symbols.resolving.layout import Layout, folder_of, folders_above, join

_MODULE = re.compile(r'^module[ \t]+"?([^\s"]+)', re.M)


class GoResolver:
    def __init__(self, layout: Layout) -> None:
        self._packages = defaultdict(list)
        for path in sorted(layout.paths):
            if path.endswith(".go") and not path.endswith("_test.go"):
                self._packages[folder_of(path)].append(path)
        self._modules = {
            match[1]: folder_of(path)
            for path in layout.named("go.mod")
            if (match := _MODULE.search(layout.read(path)))
        }

    def resolve(self, importer: str, written: str) -> list[str]:
        for module in folders_above(written + "/"):
            if module in self._modules:
                folder = join(self._modules[module], written[len(module) + 1 :])
                return self._packages.get(folder, [])
        return []
