"""Globs from a project's root. `**` crosses folders, and a folder stands for all that is in it.

Not `fnmatch`: it compiles a pattern for each glob, and takes `[slug]` for a set of letters.
"""

MAX_EXPANSIONS = 64


def fits(path: str, globs: list[str]) -> bool:
    """No globs fit every path. One that starts with `!` takes paths out."""
    wanted = [glob for glob in globs if glob[:1] != "!"]
    spared = (glob[1:] for glob in globs if glob[:1] == "!")
    is_wanted = not wanted or any(_fits(path, glob) for glob in wanted)
    return is_wanted and not any(_fits(path, glob) for glob in spared)


def _fits(path: str, glob: str) -> bool:
    names = path.lower().split("/")
    return any(_covers(names, each.strip("/").split("/")) for each in _expanded(glob.lower()))


def _expanded(glob: str) -> list[str]:
    """Spell out `{ts,tsx}`."""
    first, *groups = glob.removeprefix("./").split("{")
    found = [first]
    for group in groups:
        options, _, rest = group.partition("}")
        found = [a + b.strip() + rest for a in found for b in options.split(",")][:MAX_EXPANSIONS]
    return found


def _covers(names: list[str], parts: list[str]) -> bool:
    reached = {0}
    for part in parts:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _is_named(names[at], part)}
        if not reached:
            return False
    return True


def _is_named(name: str, part: str) -> bool:
    first, *pieces = part.split("*")
    if not pieces:
        return name == part
    at = len(first)
    for piece in pieces[:-1]:
        if (at := name.find(piece, at)) < 0:
            return False
        at += len(piece)
    return name.startswith(first) and name[at:].endswith(pieces[-1])
