"""The files that `install-heads` adds, and whether a folder holds them intact."""

import hashlib
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple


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


@dataclass(frozen=True, slots=True)
class Download:
    title: str
    repository: str
    revision: str
    files: tuple[PinnedFile, ...]
    folder: str = ""  # within the models folder
    option: str = ""  # of `install-heads`


ENGLISH = Download(
    "encoder",
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    (TOKENIZER, GRAPH),
)
MULTILINGUAL = Download(
    "multilingual encoder",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    (
        PinnedFile(
            "tokenizer.json",
            9_081_518,
            "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        ),
        PinnedFile(
            "model.safetensors",
            470_641_600,
            "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        ),
    ),
    folder="multilingual",
    option=" --multilingual",
)


class Status(NamedTuple):
    state: Literal["absent", "damaged", "ready"]
    detail: str


def fault(pinned: PinnedFile, models: Path) -> str | None:
    """Return what is wrong with this file in the folder, or None."""
    path = models / pinned.name
    try:
        return None if pinned.matches(path) else f"{path} fails its SHA-256 check"
    except OSError as error:
        return f"cannot read {path} ({error.strerror})"


def heads_status(models: Path, download: Download = ENGLISH) -> Status:
    folder, title = models / download.folder, download.title
    advice = f"The lexical models are in use; run `memlora install-heads{download.option}`."
    if download is ENGLISH and find_spec("onnxruntime") is None:
        return Status("absent", "onnxruntime has no build for this Python, so no encoder can run.")
    if not any((folder / pinned.name).exists() for pinned in download.files):
        return Status("absent", f"The {title} is not installed. {advice}")
    for pinned in download.files:
        if cause := fault(pinned, folder):
            return Status("damaged", f"The {title} is damaged: {cause}. {advice}")
    return Status("ready", f"{download.repository} is installed in {folder}.")
