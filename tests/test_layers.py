import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.fixtures import REPOSITORY

LINT_IMPORTS = Path(sys.executable).with_name("lint-imports")


@pytest.mark.parametrize(
    ("module", "imported", "contract"),
    [
        ("store/events.py", "memlora.cli.main", "Each layer imports only those below it"),
        ("hooks/stop.py", "peewee", "Hooks import only the standard library"),
        ("extraction/cues.py", "sqlite3", "Extraction is pure"),
        ("workspaces/rules/chain.py", "subprocess", "the socket or the CLI"),
    ],
)
def test_broken_contract_fails(tmp_path, module, imported, contract):
    data = shutil.ignore_patterns("__pycache__", "weights")
    shutil.copytree(REPOSITORY / "memlora", tmp_path / "memlora", ignore=data)
    shutil.copy(REPOSITORY / "pyproject.toml", tmp_path)
    with (tmp_path / "memlora" / module).open("a") as source:
        source.write(f"import {imported}\n")

    command = [LINT_IMPORTS, "--no-cache"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    assert done.returncode == 1
    assert f"{contract} BROKEN" in " ".join(done.stdout.split())
