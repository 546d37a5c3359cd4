"""Trees, blobs and private indexes. The user's own index is never read or written here."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from memlora.errors import MemloraError
from memlora.git import Git
from memlora.workspaces.rules.files import Edits, Files, Version

_RAW_DIFF = ("diff-tree", "-r", "-z", "--ignore-submodules=none")
_TWO_SECONDS_NS = 2_000_000_000


def list_tree(git: Git, tree: str) -> Files:
    files: Files = {}
    for record in git.records("ls-tree", "-r", "-z", "--full-tree", tree):
        details, _, path = record.partition("\t")
        mode, _, oid = details.split()
        files[path] = Version(mode, oid)
    return files


def list_index(git: Git) -> Files:
    files: Files = {}
    for record in git.records("ls-files", "--stage", "-z"):
        details, _, path = record.partition("\t")
        mode, oid, _ = details.split()
        files[path] = Version(mode, oid)
    return files


@contextmanager
def private_index(git: Git) -> Iterator[tuple[Git, Path]]:
    """Yield a git that works on an empty index of its own, and that index's path."""
    with tempfile.TemporaryDirectory(prefix="awbs-") as folder:
        index = Path(folder, "index")
        yield git.using(GIT_INDEX_FILE=index), index


def in_folder(git: Git, git_dir: Path, folder: Path) -> Git:
    """Return a git whose working tree is some folder that is not a checkout."""
    return git._replace(folder=folder).using(GIT_DIR=git_dir, GIT_WORK_TREE=folder)


def stage(git: Git, files: Mapping[str, Version]) -> None:
    lines = (f"{mode} {oid}\t{path}\0" for path, (mode, oid) in files.items())
    git.run("update-index", "-z", "--index-info", feed=os.fsencode("".join(lines)))


def postdate(index: Path, made_at: int) -> None:
    """Make git trust an index that was written at this time, in nanoseconds.

    Git compares whole seconds, so it would reread every file of the index's own second, which is
    most of a fresh checkout. The caller must see to the files that did change.
    """
    os.utime(index, ns=(made_at + _TWO_SECONDS_NS, made_at + _TWO_SECONDS_NS))


def path_list(paths: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))


def ignored(git: Git, paths: Iterable[str]) -> list[str]:
    """Return the paths that the ignore rules match, tracked or not."""
    # The `./` keeps a leading colon from being read as magic.
    if not (feed := path_list(f"./{path}" for path in paths)):
        return []
    answer = git.attempt("check-ignore", "--no-index", "--stdin", "-z", feed=feed).stdout
    return [path.removeprefix("./") for path in os.fsdecode(answer).split("\0")[:-1]]


def write_tree(git: Git, files: Files) -> str:
    with private_index(git) as (staging, _):
        stage(staging, files)
        return staging.text("write-tree")


def edit_tree(git: Git, tree: str, edits: Edits) -> str:
    removal = Version("0", "0" * len(tree))
    with private_index(git) as (staging, _):
        staging.run("read-tree", tree)
        stage(staging, {path: state or removal for path, state in edits.items()})
        return staging.text("write-tree")


def compare_trees(git: Git, old: str, new: str) -> Edits:
    return _parse_edits(git.records(*_RAW_DIFF, old, new))[0]


def compare_each(git: Git, commits: list[str]) -> list[Edits]:
    """Return what changes from each commit to the next."""
    pairs = "".join(f"{new} {old}\n" for old, new in pairwise(commits))
    return _parse_edits(git.records(*_RAW_DIFF, "--stdin", "--always", feed=pairs.encode()))[1:]


def _parse_edits(output: list[str]) -> list[Edits]:
    """Each commit id in the output starts a new set of edits."""
    steps: list[Edits] = [{}]
    records = iter(output)
    for record in records:
        if record.startswith(":"):
            _, mode, _, oid, status = record.split()
            steps[-1][next(records)] = None if status == "D" else Version(mode, oid)
        else:
            steps.append({})
    return steps


def patch_between(git: Git, before: Files, after: Files) -> bytes:
    """Return a patch that `git apply` takes at the project's root."""
    trees = write_tree(git, before), write_tree(git, after)
    return git.run("diff-tree", "-r", "--patch", "--binary", *trees)


def read_blobs(git: Git, oids: Iterable[str]) -> Iterator[bytes]:
    """Yield each blob's content, one in memory at a time."""
    wanted = list(oids)
    if not wanted:
        return
    with tempfile.TemporaryFile() as requests:
        requests.write("".join(f"{oid}\n" for oid in wanted).encode())
        requests.seek(0)
        with git.stream("cat-file", "--batch", "--buffer", feed=requests) as output:
            for oid in wanted:
                size = output.readline().rpartition(b" ")[2].strip()
                content = output.read(int(size)) if size.isdigit() else b""
                if output.read(1) != b"\n" or not size.isdigit():
                    raise MemloraError(f"Git cannot read object {oid}. Run `git fsck`.")
                yield content


def store_blob(git: Git, content: bytes) -> str:
    return git.text("hash-object", "-w", "--no-filters", "--stdin", feed=content)


def store_blobs(git: Git, files: Iterable[Path]) -> list[str]:
    """Store these files byte for byte, and return their object ids."""
    # Quoted in octal, because this command has no `-z` and a name may hold a newline.
    quoted = ("".join(f"\\{byte:03o}" for byte in os.fsencode(file)) for file in files)
    feed = "".join(f'"{name}"\n' for name in quoted).encode()
    return git.text("hash-object", "-w", "--no-filters", "--stdin-paths", feed=feed).split()
