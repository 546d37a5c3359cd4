"""Puts the pinned encoder in the models folder, from Hugging Face or from a local copy."""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from memlora.errors import MemloraError
from memlora.models import heads
from memlora.models.heads import Download, PinnedFile

ATTEMPTS = 3
TIMEOUT_SECONDS = 15

# Told the file's name, the bytes received and the bytes in all.
Progress = Callable[[str, int, int], None]


class _TransientError(MemloraError):
    """A failure that another attempt may not meet."""


def install(download: Download, models: Path, source: Path | None, progress: Progress) -> list[str]:
    """Add what the folder lacks and return those names. A file appears whole and verified."""
    models /= download.folder
    models.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(models / ".lock"):
        lacking = [pinned for pinned in download.files if heads.fault(pinned, models)]
        for leftover in models.glob(".partial-*"):
            shutil.rmtree(leftover)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=models) as staging:
            for pinned in lacking:
                if source:
                    _copy(download, pinned, source, Path(staging, pinned.name))
                else:
                    _download(download, pinned, Path(staging, pinned.name), progress)
            for pinned in lacking:
                Path(staging, pinned.name).replace(models / pinned.name)
    return [pinned.name for pinned in lacking]


def _copy(download: Download, pinned: PinnedFile, source: Path, target: Path) -> None:
    """Take the file from another models folder, or from a checkout of the repository."""
    origin = f"{download.repository} at revision {download.revision}"
    paths = [path for path in (source / pinned.name, source / pinned.remote) if path.is_file()]
    if not paths:
        raise MemloraError(f"{source} has no {pinned.name}. Copy {pinned.remote} from {origin}.")
    shutil.copyfile(paths[0], target)
    if not pinned.matches(target):
        raise MemloraError(f"{paths[0]} fails its SHA-256 check. Copy it again from {origin}.")


def _download(download: Download, pinned: PinnedFile, target: Path, progress: Progress) -> None:
    retrying = Retrying(
        retry=retry_if_exception_type(_TransientError),
        stop=stop_after_attempt(ATTEMPTS),
        wait=wait_exponential(multiplier=0.5),
        reraise=True,
    )
    retrying(_fetch, download, pinned, target, progress)


def _fetch(download: Download, pinned: PinnedFile, target: Path, progress: Progress) -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import get_session, hf_hub_url
    from huggingface_hub.errors import OfflineModeIsEnabled
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

    def failure(cause: object) -> str:
        return (
            f"Cannot download {url}: {cause}. Try again when online, or use `--from DIR`; "
            "until then memlora uses its lexical models."
        )

    url = hf_hub_url(download.repository, pinned.remote, revision=download.revision)
    try:
        with get_session().stream("GET", url, timeout=TIMEOUT_SECONDS) as response:
            if not response.is_success:
                lasting = response.is_client_error and response.status_code != 429
                cause = f"HTTP {response.status_code}"
                raise (MemloraError if lasting else _TransientError)(failure(cause))
            with target.open("wb") as file:
                for chunk in response.iter_bytes():
                    file.write(chunk)
                    progress(pinned.name, file.tell(), pinned.size)
                    if file.tell() > pinned.size:
                        break
    except OfflineModeIsEnabled as error:
        raise MemloraError(failure("HF_HUB_OFFLINE is set")) from error
    except ValueError as error:
        raise MemloraError(failure("a proxy must be http, https or socks5")) from error
    except httpx.ConnectTimeout as error:
        raise MemloraError(failure("the connection timed out")) from error
    except httpx.HTTPError as error:
        raise _TransientError(failure(error)) from error
    if not pinned.matches(target):
        raise _TransientError(failure("it fails its SHA-256 check"))
