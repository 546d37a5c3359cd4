"""Runs every check. One that crashes becomes a row, so that `doctor` itself never does."""

import contextlib
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from memlora import diagnostics
from memlora.actions.setup import require_usable_sqlite
from memlora.clients import CLIENTS
from memlora.diagnosis import Diagnosis
from memlora.errors import MemloraError
from memlora.health import capture, store
from memlora.locations import models_dir, native_path
from memlora.models.heads import ENGLISH, MULTILINGUAL, Download, heads_status
from memlora.project import Project, require_project
from memlora.queue import jobs
from memlora.store.connection import connect
from memlora.symbols.check import check_symbols

_NEED_THE_STORE = {
    "backup": store.check_backup,
    "rule files": store.check_rule_files,
    "queue": capture.check_queue,
    "worker": capture.check_worker,
    "transcripts": capture.check_transcripts,
    "codex sweep": capture.check_sweep,
}


@dataclass
class Report:
    checks: list[Diagnosis] = field(default_factory=list)
    queue: dict[str, int] = field(default_factory=lambda: dict.fromkeys(jobs.STATES, 0))

    @property
    def ok(self) -> bool:
        return all(check.status != "degraded" for check in self.checks)

    def run(self, name: str, check: Callable[[], Diagnosis | list[Diagnosis]]) -> None:
        try:
            found = check()
        except Exception as error:
            found = Diagnosis(name, "degraded", diagnostics.describe(error))
        self.checks += found if isinstance(found, list) else [found]


def examine(path: str | None) -> Report:
    try:
        project = require_project(path)
    except MemloraError as error:
        return Report([Diagnosis("project", "degraded", str(error))])
    report = Report([_check_settings(project)])
    try:
        require_usable_sqlite()
    except MemloraError as error:
        report.checks.append(Diagnosis("sqlite", "degraded", str(error)))
    report.run("disk", partial(store.check_disk, project))
    _examine_store(project, report)
    report.run("heads", partial(_check_encoder, "heads", ENGLISH))
    if Path(models_dir(), MULTILINGUAL.folder).is_dir():
        report.run("multilingual", partial(_check_encoder, "multilingual", MULTILINGUAL))
    report.run("symbols", partial(check_symbols, project))
    for client in CLIENTS:
        report.run(client.name, partial(client.diagnose, Path(native_path(path or "."))))
    report.run("warnings", partial(capture.check_warnings, project))
    return report


def _examine_store(project: Project, report: Report) -> None:
    try:
        with contextlib.closing(connect(project.store_path)) as db:
            report.queue = jobs.counts(db)
            report.checks.append(store.check_store(project, db))
            for name, check in _NEED_THE_STORE.items():
                report.run(name, partial(check, project, db))
    except (sqlite3.DatabaseError, MemloraError) as error:
        report.checks.append(store.store_failure(project, error))


def _check_settings(project: Project) -> Diagnosis:
    if unknown := project.settings.unknown:
        return Diagnosis(
            "project", "note", f"{project.config} has unknown keys: {', '.join(unknown)}"
        )
    return Diagnosis("project", "ok", project.root)


def _check_encoder(name: str, download: Download) -> Diagnosis:
    state, detail = heads_status(Path(models_dir()), download)
    if state == "ready":
        return Diagnosis(name, "ok", detail)
    return Diagnosis(name, "note" if state == "absent" else "degraded", detail)
