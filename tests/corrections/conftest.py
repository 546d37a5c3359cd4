import pytest

from tests.corrections.desk import Desk


@pytest.fixture
def desk(store, new_project):
    return Desk(store, new_project(init=False))
