import pytest

from tests.workspaces.driver import Site


@pytest.fixture
def site(tmp_path):
    """A bootstrapped repository that does not use memory."""
    return Site.create(tmp_path / "my project")
