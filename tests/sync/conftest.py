import pytest

from tests.sync.clones import ME, Clone, git


@pytest.fixture
def remote(tmp_path):
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    return tmp_path / "remote.git"


@pytest.fixture
def clone(tmp_path, remote):
    """Make clones of `remote`."""
    made = []

    def make(email=ME):
        made.append(Clone(tmp_path / f"clone{len(made)}", remote, email))
        return made[-1]

    yield make
    for each in made:
        each.store.close()
