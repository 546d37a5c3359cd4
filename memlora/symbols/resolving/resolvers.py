"""The resolver of each family of languages."""

from typing import Protocol

from memlora.symbols.resolving.go import GoResolver
from memlora.symbols.resolving.includes import IncludeResolver
from memlora.symbols.resolving.layout import Layout
from memlora.symbols.resolving.python import PythonResolver
from memlora.symbols.resolving.rust import RustResolver
from memlora.symbols.resolving.script import ScriptResolver


class Resolver(Protocol):
    def resolve(self, importer: str, written: str) -> list[str]:
        """Return the files that an import means; none if it is of an outside library."""


def resolvers(layout: Layout) -> dict[str, Resolver]:
    return {
        "python": PythonResolver(layout),
        "script": ScriptResolver(layout),
        "go": GoResolver(layout),
        "rust": RustResolver(layout),
        "c": IncludeResolver(layout),
    }
