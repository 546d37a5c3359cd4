"""Installed outside the checkout, memlora runs the loop. Dependencies are borrowed."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support.fixtures import REPOSITORY

RULE = "Never use floating point for invoice amounts."


def run(*command, cwd=None):
    subprocess.run(command, cwd=cwd, check=True)


@pytest.fixture
def source(tmp_path):
    """A repository of the files that a release is built from, less those that git ignores."""
    folder = tmp_path / "source"
    shutil.copytree(REPOSITORY / "memlora", folder / "memlora")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(REPOSITORY / name, folder)
    run("git", "init", "-q", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "commit", "-qm", "Release", cwd=folder)
    return folder


def wheel(source):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", source)
    return next(source.glob("dist/*.whl"))


def git_url(source):
    return f"git+{source.as_uri()}"


def install(requirement, folder):
    """Return the folder of programs in a new environment."""
    venv.create(folder, symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    # A path added this way brings its packages, but not the link to the checkout.
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    python = shutil.which("python", path=paths["scripts"])
    run(python, "-m", "pip", "install", "--quiet", "--no-compile", *offline, requirement)
    return Path(paths["scripts"])


@pytest.mark.parametrize("release", [wheel, git_url])
def test_an_installed_release_runs_the_loop(release, source, tmp_path, new_project, monkeypatch):
    programs = install(release(source), tmp_path / "my tools")
    shutil.rmtree(source / "memlora")
    monkeypatch.setenv("MEMLORA", str(programs / "memlora"))
    project = new_project()
    project.capture([{"role": "user", "text": RULE}])
    [stop] = project.hook_commands("Stop")

    assert programs.as_posix() in stop[-1]
    assert RULE in project.hook("SessionStart", source="startup")
