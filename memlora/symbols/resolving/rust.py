"""Rust's `mod` and `use`, within a crate and across the crates of a workspace."""

import tomllib

from memlora.symbols.resolving.layout import Layout, folder_of, folders_above, join, table

_FOLDER_OWNERS = ("mod.rs", "lib.rs", "main.rs")
_TARGET_FOLDERS = ("bin", "tests", "examples", "benches")  # Each file in these is a crate.


class RustResolver:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._crates = {
            _crate_name(layout.read(path)): join(folder_of(path), "src")
            for path in layout.named("Cargo.toml")
        }

    def resolve(self, importer: str, written: str) -> list[str]:
        first, *rest = written.removeprefix("::").split("::")
        own = _module_folder(importer)
        if first == "crate":
            module = next((f for f in folders_above(importer) if self._is_crate(f)), own)
        elif first in ("self", "super") or self._file_of(join(own, first)):
            module, rest = own, [first, *rest]
        elif first in self._crates:
            module = self._crates[first]
        else:
            return []
        steps = [".." if name == "super" else name for name in rest if name != "self"]
        path = join(module, *steps)
        # The end of the path names items; the longest start of it that is a file holds them.
        return next(filter(None, map(self._file_of, folders_above(path + "/"))), [])

    def _file_of(self, module: str) -> list[str]:
        return self._layout.first([module + ".rs", *(join(module, n) for n in _FOLDER_OWNERS)])

    def _is_crate(self, folder: str) -> bool:
        return bool(self._layout.first(join(folder, name) for name in ("lib.rs", "main.rs")))


def _module_folder(path: str) -> str:
    """Return the folder in which a file's submodules lie."""
    folder, _, name = path.rpartition("/")
    owns_folder = name in _FOLDER_OWNERS or folder.rpartition("/")[2] in _TARGET_FOLDERS
    return folder if owns_folder else path.removesuffix(".rs")


def _crate_name(manifest: str) -> str:
    try:
        parsed = tomllib.loads(manifest)
    except (ValueError, RecursionError):
        return ""
    name = table(parsed, "lib").get("name") or table(parsed, "package").get("name", "")
    return str(name).replace("-", "_")
