"""C's and C++'s includes: beside the file, above it, or wherever only one file fits."""

from memlora.symbols.resolving.layout import Layout, folders_above, join


class IncludeResolver:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def resolve(self, importer: str, written: str) -> list[str]:
        nearby = (
            join(folder, subfolder, written)
            for folder in folders_above(importer)
            for subfolder in ("", "include")
        )
        if found := self._layout.first(nearby):
            return found
        namesakes = self._layout.named(written.rpartition("/")[2])
        fitting = [path for path in namesakes if path.endswith("/" + written)]
        return fitting if len(fitting) == 1 else []
