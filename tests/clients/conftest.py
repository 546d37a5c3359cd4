import pytest

from memlora.project import require_project
from memlora.store.database import Store
from tests.corrections.desk import Desk


@pytest.fixture
def desk(tmp_path):
    """A project that a sweep can find, with its worker stepped in this process."""
    settings = tmp_path / "app" / ".memlora"
    settings.mkdir(parents=True)
    (settings / "id").write_text("app\n")
    (settings / "config.toml").touch()
    with Store(require_project(str(settings.parent))) as store:
        yield Desk(store, None)
