"""An ordinary mistake gets one line that says what to do, and loses nothing."""

import json
import os
import stat
import subprocess
import sys

import pytest
from click.testing import CliRunner

from benchmarks.harness import program
from memlora.__main__ import main
from memlora.cli.main import cli
from memlora.files import write_atomically

RULE = "Never deploy on Fridays."
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")


def refusal(project, *arguments, stdin=b"", cwd=None):
    done = subprocess.run(
        [program(), *arguments],
        cwd=cwd or project.root,
        env=project.env,
        input=stdin,
        capture_output=True,
    )
    (line,) = done.stderr.decode().splitlines()
    assert (done.returncode, done.stdout) == (1, b"")
    return line


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["rember"], "See `memlora --help`"),
        (["--jsn"], "See `memlora --help`"),
        (["remember"], "See `memlora remember --help`"),
        (["remember", "never", "use", "tabs"], "in quotes"),
        (["remember", "--force is banned"], "Put `--` before"),
        (["remember", "--type", "rule", "x"], "constraint_hard"),
        (["recall", "x", "--limit", "many"], "--limit"),
        (["import", "missing\x1b[2J.jsonl"], "does not exist"),
        (["import", "."], "is a directory"),
        (["workspace", "view", "create"], "See `memlora workspace view create --help`"),
    ],
)
def test_misuse_is_one_line(arguments, advice):
    done = CliRunner().invoke(cli, arguments, prog_name="memlora")

    (line,) = done.stderr.splitlines()
    assert (done.exit_code, done.stdout) == (2, "")
    assert advice in line
    assert line.isprintable()


def test_no_arguments_show_the_help():
    assert "Set up:\n" in CliRunner().invoke(cli, []).output


def test_only_import_has_its_wildcards_expanded_on_windows(monkeypatch):
    expanded = []
    monkeypatch.setattr(cli, "main", lambda **how: expanded.append(how["windows_expand_args"]))
    for arguments in (["remember", "Never commit *.env"], ["import", "*.jsonl"]):
        monkeypatch.setattr(sys, "argv", ["memlora", *arguments])
        main()

    assert expanded == [False, True]


def test_remember_reads_lines_as_people_save_them(project):
    typed = f"\ufeff{RULE}\r\n\r\n \t\nNever use pickle.\rNever skip review."

    stored = project.json("remember", "--type", "Constraint_Hard", "-", stdin=typed)

    assert [m["text"] for m in stored] == [RULE, "Never use pickle.", "Never skip review."]
    assert {memory["type"] for memory in stored} == {"CONSTRAINT_HARD"}


def test_text_that_would_be_stored_garbled_is_refused_whole(project):
    for encoding in ("utf-16", "utf-16-le", "cp1252"):
        typed = f"{RULE}\nNever say d\u2019accord.\n".encode(encoding)
        assert "UTF-8" in refusal(project, "remember", "-", stdin=typed)
    assert "secret" in refusal(project, "remember", "<private>my salary</private>")
    assert "no text" in refusal(project, "remember", "...")
    assert "400 characters" in refusal(project, "remember", "-", stdin=b"long " * 100_000)

    assert project.memories() == []


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode names")
def test_folder_whose_name_is_not_utf8_is_refused_untouched(new_project):
    project = new_project(init=False)
    folder = project.root.with_name(os.fsdecode(b"caf\xe9"))
    folder.mkdir()

    assert "UTF-8" in refusal(project, "init", cwd=folder)
    assert list(folder.iterdir()) == []


def test_file_where_init_needs_a_folder_stops_it_before_anything_is_made(new_project):
    project = new_project(init=False)
    (project.root / ".codex").touch()

    assert ".codex is a file" in refusal(project, "init")
    assert sorted(path.name for path in project.root.iterdir()) == [".codex", ".git"]


@posix_only
def test_deleted_working_folder_is_named_as_the_cause(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tmp_path.rmdir()

    assert "folder was deleted" in CliRunner().invoke(cli, ["show"]).stderr


@posix_only
def test_pipe_is_written_to_and_never_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(pipe, b"text")

        assert reader.read() == b"text"
    assert stat.S_ISFIFO(pipe.stat().st_mode)


@posix_only
def test_pipes_in_and_out(project):
    project.run("remember", RULE)
    os.mkfifo(project.home / "pipe")
    assert "Save it to a file" in refusal(project, "import", project.home / "pipe")
    assert RULE in project.run("export", "-o", "-").stdout

    reader, writer = os.pipe()
    os.close(reader)
    how = {"cwd": project.root, "env": project.env, "stdout": writer, "stderr": subprocess.PIPE}
    assert subprocess.run([program(), "show"], **how).stderr == b""
    os.close(writer)


def test_sessions_that_hold_only_bookkeeping_do_not_stop_an_import(project):
    folder = project.transcript_path(project.say([{"role": "user", "text": RULE}])).parent
    bookkeeping = [
        {"type": "summary", "summary": "Deploys", "leafUuid": "u1"},
        {"type": "file-history-snapshot", "messageId": "u1", "snapshot": {}},
        {"type": "permission-mode", "permissionMode": "default", "sessionId": "s"},
    ]
    for number, record in enumerate(bookkeeping):
        (folder / f"{number}.jsonl").write_text(json.dumps(record) + "\n")

    assert project.json("import", *folder.iterdir())["memories"] == 1


def test_import_says_what_it_skipped_and_stores_no_nul(project):
    path = project.transcript_path(project.say([{"role": "user", "text": f"{RULE}\0"}]))
    path.write_text(f"// a comment\n{path.read_text()}")

    assert "Skipped 1 line of" in project.run("import", path).stderr
    assert [hit["text"] for hit in project.json("search", "Fridays")] == [RULE]


def test_absurd_timestamp_does_not_spoil_the_export(project, new_project):
    path = project.transcript_path(project.say([{"role": "user", "text": RULE}]))
    path.write_text(json.dumps(json.loads(path.read_text()) | {"timestamp": "0001-01-01T00:00Z"}))
    project.run("import")
    project.run("export", "--json", "-o", project.home / "all.json")

    assert new_project().json("import", project.home / "all.json")["memories"] == 1
