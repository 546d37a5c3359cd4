"""Drives `awbs` on a real repository: in this process for speed, or as a process of its own."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from memlora.cli.workspace import workspace

AWBS = str(Path(sys.executable).with_name("awbs"))
REF = "refs/awbs/trusted"
SECRET, TOKEN = "correct horse battery", "tok-3f9a1c"
CONTROL = json.dumps({"recoverySecret": SECRET, "controllerToken": TOKEN})
FILES = {
    ".gitignore": "*.pyc\n",
    "README.md": "hello\n",
    "A/a.txt": "a\n",
    "B/b.txt": "b\n",
    "B/deep/c.txt": "c\n",
    "B2/d.txt": "d\n",
}

LINES = "".join(f"line {number}\n" for number in range(20))

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and sockets")


def write(folder, files):
    """Write text or bytes; None deletes."""
    for name, content in files.items():
        path = folder / name
        if content is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())


def kinds(manifest):
    return {change["path"]: change["kind"] for change in manifest["changes"]}


def files_under(folder):
    """Return the files outside the folder's own repository."""
    names = {p.relative_to(folder).as_posix() for p in folder.rglob("*") if not p.is_dir()}
    return {name for name in names if not name.startswith(".git/")}


class Site:
    def __init__(self, root):
        self.root = root
        self.private = root / ".git" / "awbs"
        self._views = 0

    @classmethod
    def create(cls, root, files=FILES, bootstrap=True):
        root.mkdir()
        site = cls(root.resolve())
        site.git("init", "-q", "-b", "main")
        site.commit(files)
        site.run("init")
        if bootstrap:
            site.run("ledger", "bootstrap")
        return site

    def git(self, *arguments, cwd=None):
        done = subprocess.run(["git", *arguments], cwd=cwd or self.root, capture_output=True)
        assert done.returncode == 0, done.stderr
        return os.fsdecode(done.stdout).removesuffix("\n")

    def commit(self, files):
        write(self.root, files)
        self.git("add", "--force", "--", *files)
        self.git("commit", "-q", "--allow-empty", "-m", "Work by hand")
        return self.git("rev-parse", "HEAD")

    def run(self, *arguments, stdin=None, cwd=None, code=0):
        with contextlib.chdir(cwd or self.root):
            done = CliRunner().invoke(
                workspace, list(map(str, arguments)), input=stdin, catch_exceptions=False
            )
        assert done.exit_code == code, done.output
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def refused(self, *arguments, **options):
        """Return the one line of an error, having checked that the ledger did not move."""
        before = self.git("for-each-ref", REF)
        [line] = self.run(*arguments, code=1, **options).stderr.splitlines()
        assert self.git("for-each-ref", REF) == before
        return line

    def spawn(self, *arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            [AWBS, *map(str, arguments)], cwd=self.root, start_new_session=True, **pipes
        )

    def view(self, *flags, **options):
        """Make a view beside the project, and return its folder."""
        self._views += 1
        folder = self.root.with_name(f"{self.root.name} view {self._views}")
        self.run("view", "create", "--out", folder, *(flags or ("--write", "B")), **options)
        return folder

    def collect(self, view, code=0):
        return self.json("changeset", "collect", "--workspace", view, code=code)

    def changeset(self, files, *flags):
        """Make a view, edit it, and return the id of its changeset."""
        view = self.view(*flags)
        write(view, files)
        return self.collect(view)["changesetId"]

    def apply(self, changeset, *flags, **options):
        return self.json("changeset", "apply", changeset, *flags, **options)

    def folder_of(self, changeset):
        return self.root / ".awbs" / "changesets" / changeset

    def adopt(self, files):
        self.commit(files)
        return self.json("adopt")["currentTrustedCommit"]

    def update(self, view):
        return self.json("view", "update", view)

    def entries(self):
        return self.json("ledger", "inspect")["ledger"]["entries"]

    def trusted(self, path):
        return self.git("cat-file", "blob", f"{REF}:{path}")

    def trusted_paths(self):
        return set(self.git("ls-tree", "-r", "-z", "--name-only", REF).split("\0")[:-1])

    def assert_sound(self):
        assert self.json("ledger", "verify")["ok"]
        assert self.json("authority", "verify") == {
            "ok": True,
            "mirrorMismatches": [],
            "errors": [],
        }


def view_id(view):
    return json.loads((view / ".awbs-view.json").read_bytes())["viewId"]
