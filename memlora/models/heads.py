"""The files that `install-heads` adds, and whether a folder holds them intact."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"


@dataclass(frozen=True, slots=True)
class PinnedFile:
    remote: str  # its path in the repository
    size: int
    sha256: str

    @property
    def name(self) -> str:
        return self.remote.rpartition("/")[2]

    def matches(self, path: Path) -> bool:
        if path.stat().st_size != self.size:
            return False
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256


TOKENIZER = PinnedFile(
    "tokenizer.json", 711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"
)
GRAPH = PinnedFile(
    "onnx/model.onnx",
    90_387_606,
    "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
)
FILES = (TOKENIZER, GRAPH)


@dataclass(frozen=True, slots=True)
class HeadsStatus:
    state: Literal["absent", "damaged", "ready"]
    detail: str


def fault(pinned: PinnedFile, models: Path) -> str | None:
    """Return what is wrong with this file in the folder, or None."""
    path = models / pinned.name
    try:
        return None if pinned.matches(path) else f"{path} fails its SHA-256 check"
    except OSError as error:
        return f"cannot read {path} ({error.strerror})"


def heads_status(models: Path) -> HeadsStatus:
    advice = "The lexical models are in use; run `memlora install-heads`."
    if not any((models / pinned.name).exists() for pinned in FILES):
        return HeadsStatus("absent", f"The encoder is not installed. {advice}")
    for pinned in FILES:
        if cause := fault(pinned, models):
            return HeadsStatus("damaged", f"The encoder is damaged: {cause}. {advice}")
    return HeadsStatus("ready", f"{REPOSITORY} is installed in {models}.")
