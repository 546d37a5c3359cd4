"""Fixtures that run memlora as users and clients do."""

import os
from pathlib import Path

import pytest

from benchmarks.harness import Project

REPOSITORY = Path(__file__).resolve().parents[2]


@pytest.fixture
def new_project(tmp_path_factory):
    """Make git repositories, each with a HOME of its own unless `beside` shares another's."""
    made = []

    def make(name="my project", init=True, beside=None):
        scratch = beside.home.parent if beside else tmp_path_factory.mktemp("scratch").resolve()
        made.append(Project(scratch, name))
        if init:
            made[-1].init()
        return made[-1]

    yield make
    for project in made:
        project.kill()


@pytest.fixture
def project(new_project):
    """An initialised project, driven through real processes."""
    return new_project()


@pytest.fixture
def new_local(home, tmp_path, monkeypatch):
    """Make projects of one user that run in this process."""
    from tests.support.local import Local

    def make(name="my project", init=True):
        made = Local(home, tmp_path.resolve() / name, monkeypatch)
        if init:
            made.init()
        return made

    return make


@pytest.fixture
def local(new_local):
    return new_local()


@pytest.fixture
def store(tmp_path):
    """A store in this process, with no hooks and no worker: much quicker than `project`."""
    from memlora.project import Project as Located
    from memlora.store.database import Store

    with Store(Located(str(tmp_path), str(tmp_path), "test")) as opened:
        yield opened


@pytest.fixture(scope="session")
def heads():
    """A folder that `install-heads` has filled."""
    folder = Path(os.environ.get("MEMLORA_TEST_MODELS", REPOSITORY / ".cache" / "models"))
    if not folder.is_dir():
        missing("the encoder is not installed; `make test` installs it")
    return folder


def missing(reason):
    """Skip a test that lacks something, except in CI, which must run them all."""
    if os.environ.get("MEMLORA_REQUIRE_ALL"):
        pytest.fail(reason)
    pytest.skip(reason)
