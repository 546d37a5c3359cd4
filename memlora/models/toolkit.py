"""The models, loaded once and only when needed: a sweep that finds nothing needs none."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memlora.extraction.facts import Extractor
from memlora.locations import models_dir
from memlora.supersession.claims import Judge

if TYPE_CHECKING:
    from memlora.models.encoder import Encoder


class Toolkit:
    def __init__(self) -> None:
        self._models = Path(models_dir())

    @cached_property
    def extractor(self) -> Extractor:
        from memlora.models.extractor import load_extractor

        return load_extractor(self._models)

    @cached_property
    def judge(self) -> Judge:
        from memlora.models.judge import load_judge

        return load_judge(self._models)

    @cached_property
    def encoder(self) -> "Encoder | None":
        from memlora.models.encoder import load_encoder

        return load_encoder(self._models, None)
