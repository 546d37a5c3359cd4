"""After any edits, the trusted tree equals the view on the write paths, and only those change."""

import os
import random
import shutil
import sys

import pytest

from tests.workspaces.driver import REF, Site, posix_only, write

NAMES = [
    "a",
    "b.txt",
    "sub",
    "说明.md",
    "two words",
    "-rf",
    "*",
    '"q"',
    "a\\b",
    ":(top)",
    "\t",
    "x\ny",
]
if sys.platform == "linux":
    NAMES += ["A", os.fsdecode(b"caf\xe9"), "e\u0301", "\u00e9"]
LANES = ["B", "fresh/lane", "README.md"]


def clear(path, view):
    """Make room for a file here, whatever stands at the path or above it."""
    for each in [*reversed(path.relative_to(view).parents), path.relative_to(view)]:
        if (view / each).is_symlink() or (view / each).is_file():
            (view / each).unlink()
    shutil.rmtree(path, ignore_errors=True)


def edit_at_random(rng, view):
    existing = [p for p in view.glob("B/**/*") if p.is_file() and not p.is_symlink()]
    path = view.joinpath(rng.choice(LANES[:2]), *rng.choices(NAMES, k=rng.randint(1, 3)))
    action = rng.choice(["text", "binary", "delete", "mode", "to folder", "to file", "link"])
    if existing and rng.random() < 0.6:
        path = rng.choice(sorted(existing))
    if action == "mode" and path in existing:
        return path.chmod(path.stat().st_mode ^ 0o111)
    if action == "to folder":
        path = path / rng.choice(NAMES)
    if action == "to file" and path.parent != view / "B" and path in existing:
        path = path.parent
    clear(path, view)
    if action != "delete":
        path.parent.mkdir(parents=True, exist_ok=True)
    if action == "link":
        return path.symlink_to(os.path.relpath(view / "A" / "a.txt", path.parent))
    if action != "delete":
        path.write_bytes(rng.randbytes(300) if action == "binary" else rng.choice([b"", b"x\r\ny"]))
    return None


def on_disk(folder):
    found = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if path.is_symlink():
            found[name] = ("link", os.readlink(path))
        elif path.is_file() and not name.startswith((".git/", ".awbs")):
            found[name] = (bool(path.stat().st_mode & 0o100), path.read_bytes())
    return found


def in_lanes(name):
    return any(name == lane or name.startswith(f"{lane}/") for lane in LANES)


@posix_only
@pytest.mark.parametrize("seed", range(8))
def test_random_edits_reach_the_trusted_tree_exactly(tmp_path, seed):
    rng, site = random.Random(seed), Site.create(tmp_path / "p")
    elsewhere = {name: file for name, file in on_disk(site.root).items() if not in_lanes(name)}

    for turn in range(3):
        if turn != 1:  # The second turn goes on in the first one's view.
            view = site.view("--read", "A", "--write", ",".join(LANES))
        for _ in range(15):
            edit_at_random(rng, view)
        write(view, {"README.md": f"turn {turn}"})
        site.apply(site.collect(view)["changesetId"], "--rebase")
        site.run("land")

        in_view = {name: file for name, file in on_disk(view).items() if in_lanes(name)}
        assert on_disk(site.root) == elsewhere | in_view
        assert site.git("rev-parse", "HEAD^{tree}") == site.git("rev-parse", f"{REF}^{{tree}}")

    indexed = {row["path"] for row in site.json("index", "query") if row["kind"] == "file"}
    assert indexed == site.trusted_paths()
    site.assert_sound()
