"""Where a checkout's index lies, and how its files are named. Hooks import this."""

import os
import zlib

from memlora.project import Project

INDEX_FILE = "index.db"
MAP_FILE = "map.txt"
ROOT_FILE = "root"
_TEST_WORDS = frozenset(("test", "tests", "spec", "specs", "testdata", "fixtures", "e2e"))


def index_folder(project: Project, root: str | None = None) -> str:
    """Each checkout has an index of its own. By default, that of the project's present one."""
    spelled = os.fsencode(root or project.root)
    return project.path("code", f"{zlib.crc32(spelled):08x}{zlib.adler32(spelled):08x}")


def path_in_checkout(root: str, path: str) -> str | None:
    """Return the index's name for an absolute or root-relative path; None if it is outside."""
    if not path.isprintable():
        return None
    real = os.path.realpath(os.path.join(root, path))
    inside = os.path.join(root, "")
    if not os.path.normcase(os.path.join(real, "")).startswith(os.path.normcase(inside)):
        return None
    return real[len(inside) :].replace(os.sep, "/")


def is_test(path: str) -> bool:
    pieces = path.lower().translate(str.maketrans("/._-", "    ")).split()
    suffixed = path.rpartition(".")[0].endswith(("Test", "Tests"))
    return suffixed or "conftest" in pieces or not _TEST_WORDS.isdisjoint(pieces)
