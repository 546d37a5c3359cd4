"""One row of `doctor`."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Diagnosis:
    name: str
    status: Literal["ok", "note", "degraded"]
    detail: str
