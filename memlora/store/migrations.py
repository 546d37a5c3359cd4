"""Numbered migrations. Each commits together with its version, so a kill leaves it undone.

They change only the records. Projections are dropped and rebuilt after any of them, so a release
that changes a projection adds a migration that may do nothing else.
"""

from collections.abc import Callable
from importlib.resources import files

from peewee import SqliteDatabase


def _create_records(database: SqliteDatabase) -> None:
    script = files(__package__).joinpath("format_1.sql").read_text(encoding="utf-8")
    for statement in script.split(";"):
        database.execute_sql(statement)  # type: ignore[no-untyped-call]


MIGRATIONS: list[Callable[[SqliteDatabase], None]] = [_create_records]
