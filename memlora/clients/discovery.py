"""Finds a project's past sessions in the clients' own folders."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain

from memlora.clients import CLIENTS
from memlora.clients.transcripts import Transcript, identify


def discover(
    roots: Sequence[str],
    belongs: Callable[[str], bool],
    client: str | None = None,
    since: float = 0,
) -> Iterator[Transcript]:
    """Yield the sessions written to after `since` whose launch folder `belongs`.

    `roots` only narrows down which of the clients' folders are opened.
    """
    belongs = cache(belongs)
    files = (each.transcript_files(roots) for each in CLIENTS if client in (None, each.name))
    for path in chain.from_iterable(files):
        try:
            transcript = identify(path) if path.stat().st_mtime >= since else None
        except OSError:
            # The client may archive or delete a file at any moment.
            continue
        if transcript and transcript.cwd and belongs(transcript.cwd):
            yield transcript
