import sqlite3
import threading

import peewee
import pytest

from memlora.locations import make_private_folder
from memlora.project import Project
from memlora.store import connection, database, schema
from memlora.store.database import Store
from memlora.store.migrations import MIGRATIONS


def shape(db, table):
    columns = [tuple(row) for row in db.execute(f"PRAGMA table_info({table})")]
    indexes = sorted(tuple(row)[1:3] for row in db.execute(f"PRAGMA index_list({table})"))
    return columns, indexes


def test_migrations_yield_the_declared_schema(store):
    declared = peewee.SqliteDatabase(":memory:")
    with declared.bind_ctx(schema.RECORDS):
        declared.create_tables(schema.RECORDS)

    for model in schema.RECORDS:
        table = model._meta.table_name
        assert shape(store.db, table) == shape(declared.connection(), table)
    assert len(MIGRATIONS) == connection.SCHEMA_VERSION


def test_failed_migration_leaves_the_old_version_whole(store, monkeypatch):
    def half_done(db):
        db.execute_sql("DROP TABLE roots")
        raise RuntimeError("interrupted")

    monkeypatch.setattr(database, "MIGRATIONS", [*MIGRATIONS, half_done])
    with pytest.raises(RuntimeError):
        Store(store.project)

    assert connection.schema_version(store.db) == len(MIGRATIONS)
    assert store.db.execute("SELECT count(*) FROM roots").fetchone()[0] == 0


def test_newer_store_is_refused_and_left_alone(project):
    project.run("remember", "Never deploy on Fridays.")
    project.drain()
    project.kill()
    (path,) = project.home.rglob("store.db")
    db = sqlite3.connect(path)
    db.execute("PRAGMA user_version = 999")

    for command in (["show"], ["remember", "Use tabs."], ["replay"], ["init"]):
        done = project.run(*command, check=False)
        assert done.returncode == 1
        assert "Upgrade memlora" in done.stderr
    assert project.hook("SessionStart", source="startup") == ""
    assert "Upgrade memlora" in project.run("doctor").stdout
    assert db.execute("SELECT count(*) FROM memories").fetchone() == (1,)


def test_new_store_waits_for_another_process_that_is_creating_it(tmp_path):
    project = Project(str(tmp_path), str(tmp_path), "test")
    make_private_folder(project.folder)
    other = sqlite3.connect(project.store_path, isolation_level=None, check_same_thread=False)
    other.execute("BEGIN IMMEDIATE")
    threading.Timer(0.2, other.close).start()

    with Store(project) as store:
        assert store.db.execute("PRAGMA journal_mode").fetchone()[0] == "wal"
