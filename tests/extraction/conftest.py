import pytest

from memlora import kinds
from memlora.models.extractor import load_extractor


class OnlyHeard:
    def __init__(self, extractor):
        self.everything = extractor.extract

    def extract(self, message, history):
        return [fact for fact in self.everything(message, history) if fact.trust == kinds.HEARD]


@pytest.fixture(scope="session", params=["lexical", "encoder"])
def extractor(request):
    models = request.getfixturevalue("heads") if request.param == "encoder" else None
    return OnlyHeard(load_extractor(models))
