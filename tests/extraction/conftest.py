import pytest

from memlora.models.extractor import load_extractor


@pytest.fixture(scope="session", params=["lexical", "encoder"])
def extractor(request):
    return load_extractor(request.getfixturevalue("heads") if request.param == "encoder" else None)
