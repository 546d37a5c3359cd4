"""The `doctor` row of the code index."""

import contextlib
import sqlite3

from memlora.diagnosis import Diagnosis
from memlora.project import Project
from memlora.symbols.database import OutdatedError, open_for_reading
from memlora.symbols.paths import index_folder

NAME = "symbols"


def check_symbols(project: Project) -> Diagnosis:
    try:
        with contextlib.closing(open_for_reading(index_folder(project))) as db:
            return _describe(db)
    except (FileNotFoundError, OutdatedError):
        return Diagnosis(
            NAME, "note", "Not indexed yet. The next session or `memlora skeleton` will."
        )
    except sqlite3.DatabaseError as error:
        # No worse than a note: it is a cache, and its next use replaces it.
        return Diagnosis(
            NAME, "note", f"Cannot read the index: {error}. `memlora skeleton` mends it."
        )


def _describe(db: sqlite3.Connection) -> Diagnosis:
    counts = dict(db.execute("SELECT skipped, count(*) FROM files GROUP BY 1 ORDER BY 1"))
    symbols = db.execute("SELECT total(json_array_length(symbols)) FROM outlines").fetchone()[0]
    detail = f"Files indexed: {counts.pop(None, 0)}; symbols: {symbols:.0f}."
    if counts:
        listed = ", ".join(f"{count} {reason}" for reason, count in counts.items())
        detail += f" Skipped: {listed} (`memlora skeleton --skipped`)."
    if db.execute("SELECT ranked FROM state").fetchone()[0]:
        return Diagnosis(NAME, "ok", detail)
    return Diagnosis(NAME, "note", f"Indexing is under way. {detail}")
