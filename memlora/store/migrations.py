"""Numbered migrations. Each commits together with its version, so a kill leaves it undone.

They change only the records. Projections are dropped and rebuilt after any of them, so a release
that changes a projection adds a migration that may do nothing else.
"""

from collections.abc import Callable
from importlib.resources import files

from peewee import SqliteDatabase

from memlora.queue import jobs


def _create_records(database: SqliteDatabase) -> None:
    script = files(__package__).joinpath("format_1.sql").read_text(encoding="utf-8")
    for statement in script.split(";"):
        database.execute_sql(statement)  # type: ignore[no-untyped-call]


def _add_trust(database: SqliteDatabase) -> None:
    """The events stay as they are. The worker rates again what was merely heard."""
    db = database.connection()  # type: ignore[no-untyped-call]
    for column in ("branch", "folder"):
        db.execute(f"ALTER TABLE messages ADD COLUMN {column} TEXT NOT NULL DEFAULT ''")
    for table in ("stances", "stance_triggers"):
        db.execute(f"DROP TABLE IF EXISTS {table}")
    if db.execute("SELECT 1 FROM messages LIMIT 1").fetchall():
        jobs.enqueue(db, jobs.RERATE, priority=jobs.BULK)


MIGRATIONS: list[Callable[[SqliteDatabase], None]] = [_create_records, _add_trust]
