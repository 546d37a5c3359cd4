"""`memlora import` and `memlora codex-sync`."""

import contextlib
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memlora.cli.output import echo, echo_json, json_option, project_argument
from memlora.display import count
from memlora.errors import MemloraError
from memlora.locations import models_dir
from memlora.models.heads import MULTILINGUAL
from memlora.project import Project, require_project
from memlora.queue import jobs
from memlora.store import cursors, events, evidence, totals
from memlora.store.opening import reading

if TYPE_CHECKING:
    from memlora.store.database import Store
    from memlora.sync.archive import Archive


@click.command("import")
@click.argument(
    "files", metavar="[FILE]...", nargs=-1, type=click.Path(exists=True, dir_okay=False)
)
@json_option
def import_(files: tuple[str, ...], as_json: bool) -> None:
    """Bring in past sessions, and wait until they are merged.

    With no FILE, all of this project's sessions in Claude Code and Codex. A FILE is a transcript
    of either, from any folder, or what `memlora export --json` wrote. Importing the same thing
    again changes nothing.
    """
    from memlora.clients.transcripts import identify

    project = require_project()
    if streams := [file for file in files if not Path(file).is_file()]:
        raise MemloraError(f"{streams[0]} is a pipe or a device. Save it to a file first.")
    paths = list(dict.fromkeys(Path(file).resolve() for file in files))
    empty = [path for path in paths if not path.stat().st_size]
    for path in empty:  # A client leaves empty transcripts, which a wildcard picks up.
        if path.suffix != ".jsonl" or empty == paths:
            raise MemloraError(f"{path} is empty. Name a transcript, or export again.")
    paths = [path for path in paths if path not in empty]
    exports = [path for path in paths if identify(path) is None]
    restored = _restore(project, exports) if exports else 0
    transcripts = [path for path in paths if path not in exports]
    _capture(project, transcripts if files else None, None, as_json, restored)
    if not as_json:
        _offer_the_multilingual_encoder(project)
        echo("Next, run `memlora tidy` to go through what was found.")


@click.command("codex-sync")
@project_argument
@json_option
def codex_sync(path: str | None, as_json: bool) -> None:
    """Capture what is new in the project's Codex sessions."""
    _capture(require_project(path), None, "codex", as_json)


def _restore(project: Project, paths: Sequence[Path]) -> int:
    """Check every export before storing any; return how many messages they added."""
    from memlora.models.toolkit import Toolkit
    from memlora.store.database import Store
    from memlora.sync import archive

    archives = list(map(archive.load, paths))
    toolkit = Toolkit()
    with Store(project) as store:
        before = totals.messages(store.db)
        for each in archives:
            archive.restore(store, toolkit, _without_forgotten(store, each))
        return totals.messages(store.db) - before


def _without_forgotten(store: "Store", archive: "Archive") -> "Archive":
    """An export may be older than the forgetting of a session, which outlasts `reset`."""
    from memlora.actions.sessions import is_forgotten

    is_out = cache(partial(is_forgotten, store))
    archive.messages = [each for each in archive.messages if not is_out(each.session)]
    archive.edits = [each for each in archive.edits if not is_out(each.session)]
    archive.events = [
        each
        for each in archive.events
        if each.kind != events.STATED or not is_out(each.data["session"])
    ]
    return archive


def _capture(
    project: Project, named: list[Path] | None, client: str | None, as_json: bool, restored: int = 0
) -> None:
    from memlora.store.database import Store
    from memlora.tasks.sweep import find_transcripts, oldest_first, queue_import
    from memlora.workers.process import drain

    with Store(project) as store:
        before = totals.messages(store.db)
        paths = find_transcripts(store, client) if named is None else oldest_first(named)
        # While capture is off, this command is the only way in.
        is_deliberate = named is not None or not project.settings.capture
        queue_import(store, paths, after_reset=client is None, held_while_off=is_deliberate)
    with _progress_bar(project, paths):
        drain(project)
    with reading(project) as db:
        _refuse_dead(db, paths)
        _warn_of_skipped_lines(db, paths)
        messages, memories = totals.messages(db), totals.memories(db)
    if as_json:
        added = messages - before + restored
        echo_json({"transcripts": len(paths), "messages": added, "memories": memories})
    else:
        done = "Restored the export" if named == [] else f"Read {count(len(paths), 'transcript')}"
        echo(f"{done}. The project has {count(memories, 'current memory', 'current memories')}.")


def _refuse_dead(db: sqlite3.Connection, paths: Sequence[Path]) -> None:
    for job in jobs.dead(db):
        path, cause = job["argument"], job["error"]
        if job["task"] == jobs.CAPTURE and Path(path) in paths:
            raise MemloraError(f"Could not import {path}: {cause}. Run `memlora doctor`.")


def _warn_of_skipped_lines(db: sqlite3.Connection, paths: Sequence[Path]) -> None:
    for path, skipped in cursors.skipped_lines(db).items():
        if Path(path) in paths:
            echo(f"Skipped {count(skipped, 'line')} of {path}: not JSON, or too long.", err=True)


@contextlib.contextmanager
def _progress_bar(project: Project, paths: Sequence[Path]) -> Iterator[None]:
    """Follow the cursors, since the work may be done by another process."""
    from rich.console import Console
    from rich.progress import Progress

    sizes = {str(path): path.stat().st_size for path in paths}
    console, finished = Console(stderr=True), threading.Event()

    def follow() -> None:
        with reading(project) as db:
            while not finished.wait(0.2):
                read = sum(
                    min(offset, sizes.get(path, 0)) for path, offset in cursors.offsets(db).items()
                )
                progress.update(bar, completed=read)

    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Importing", total=sum(sizes.values()))
        if console.is_terminal:
            threading.Thread(target=follow, daemon=True).start()
        try:
            yield
        finally:
            finished.set()


def _offer_the_multilingual_encoder(project: Project) -> None:
    from memlora.text.rarity import is_foreign

    with reading(project) as db:
        typed = [message["text"][:200] for message in evidence.latest_typed(db, 100)]
    is_needed = len(typed) >= 5 and 2 * sum(map(is_foreign, typed)) > len(typed)
    if is_needed and not Path(models_dir(), MULTILINGUAL.folder).is_dir():
        echo("These sessions are not in English. `memlora install-heads --multilingual` may help.")
