"""Whether what a user typed is a file, a folder or a query."""

import os
from dataclasses import dataclass

from memlora.errors import MemloraError
from memlora.symbols.paths import path_in_checkout

MAX_QUERY_CHARACTERS = 10_000


@dataclass(frozen=True)
class Target:
    """At most one field is set. With none, the whole checkout is meant."""

    file: str = ""
    folder: str = ""  # ends in a slash
    query: str = ""


def read_target(root: str, typed: str, working_folder: str | None) -> Target:
    typed = typed.strip()
    if len(typed) > MAX_QUERY_CHARACTERS:
        raise MemloraError(f"The query is over {MAX_QUERY_CHARACTERS} characters. Shorten it.")
    if not typed:
        return Target()
    for base in (working_folder or root, root):
        full = os.path.join(base, typed)
        # A bare word is a query even if a folder has that name.
        is_folder = os.path.isdir(full) and (typed in (".", "..") or os.path.dirname(typed))
        if not is_folder and not os.path.isfile(full):
            continue
        path = path_in_checkout(root, full)
        if path is None:
            raise MemloraError(f"{typed} is outside this checkout. Name a file in {root}.")
        return Target(folder=path and path + "/") if is_folder else Target(file=path)
    return Target(query=typed)
