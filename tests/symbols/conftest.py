import subprocess
from pathlib import Path

import pytest

from memlora.project import Project
from memlora.symbols.index import consult


class Checkout:
    """A folder of code, indexed in this process."""

    def __init__(self, root):
        self.root = Path(root)
        self.project = Project(str(root), str(root), "test")

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def git(self, *arguments):
        identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
        subprocess.run(
            ["git", *identity, *arguments], cwd=self.root, check=True, capture_output=True
        )

    def query(self, sql, *values):
        return consult(self.project, lambda db: db.execute(sql, values).fetchall())

    def indexed(self):
        return {path for (path,) in self.query("SELECT path FROM files WHERE skipped IS NULL")}


@pytest.fixture
def checkout(home, tmp_path):
    (root := tmp_path.resolve() / "code").mkdir()
    made = Checkout(root)
    made.git("init", "-q")
    return made
