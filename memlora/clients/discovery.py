"""Finds a project's past sessions in the clients' own folders."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from memlora.clients import CLIENTS
from memlora.clients.transcripts import Transcript, identify


def discover(
    belongs: Callable[[str], bool],
    client: str | None = None,
    since: float = 0,
    read_until: Mapping[str, int] | None = None,
) -> Iterator[Transcript]:
    """Yield the sessions written to after `since` whose launch folder `belongs`.

    A file that is not as long as `read_until` says counts too: on Windows, one that is held open
    grows while its time stands still.
    """
    belongs = cache(belongs)
    files = (each.transcript_files() for each in CLIENTS if client in (None, each.name))
    for path in chain.from_iterable(files):
        try:
            is_new = path.stat().st_mtime >= since or _has_grown(path, read_until or {})
            transcript = identify(path) if is_new else None
        except OSError:
            # The client may archive or delete a file at any moment.
            continue
        if transcript and transcript.cwd and belongs(transcript.cwd):
            yield transcript


def _has_grown(path: Path, read_until: Mapping[str, int]) -> bool:
    offset = read_until.get(str(path))
    return offset is not None and path.suffix != ".zst" and path.stat().st_size != offset


def transcripts_of(sessions: Sequence[str]) -> Iterator[Transcript]:
    """Yield the transcripts of these sessions, which every client names its files after."""
    for path in chain.from_iterable(each.transcript_files() for each in CLIENTS):
        if any(session in path.name for session in sessions):
            try:
                transcript = identify(path)
            except OSError:
                continue
            if transcript and transcript.session in sessions:
                yield transcript
