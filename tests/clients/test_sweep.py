"""Transcripts are found wherever and however the clients file them, and imported."""

import os
import shutil
import unicodedata
from pathlib import Path

from tests.clients.talks import ClaudeTalk, each_client, sweep
from tests.corrections.desk import user

RULE, OTHER = "Never use eval in the parser.", "Never use pickle."


@each_client
def test_a_file_that_grows_while_its_time_stands_still_is_read_on(desk, talk):
    session = talk(desk).say(RULE)
    sweep(desk)
    os.utime(session.say(OTHER).path, (1000, 1000))

    sweep(desk)

    assert desk.current() == [RULE, OTHER]


def test_a_session_in_a_removed_worktree_with_relative_links_is_found(desk):
    root = Path(desk.store.project.root)
    link = root / ".git/worktrees/side/gitdir"
    link.parent.mkdir(parents=True)
    link.write_text("../../../../side/.git\n")
    sweep(desk)
    shutil.rmtree(link.parent)
    for folder, text in (("side", RULE), ("another project", OTHER)):
        session = ClaudeTalk(desk)
        session.cwd = str(root.with_name(folder))
        session.say(text)

    sweep(desk)

    assert desk.current() == [RULE]


def test_import_refuses_an_empty_file_and_search_joins_decomposed_letters(project):
    def decomposed(text):
        return unicodedata.normalize("NFD", text)

    empty, export = project.root / "empty.jsonl", project.root / "export.json"
    empty.touch(), export.touch()
    session = project.say([user("배포 일정은 바뀌었다."), user(decomposed("Le café ferme tôt."))])
    transcript = project.transcript_path(session)

    for files in ([empty], [transcript, export]):
        refused = project.run("import", *files, check=False)
        assert (refused.returncode, "is empty" in refused.stderr) == (1, True)
    report = project.run("import", transcript, empty).stdout.splitlines()

    assert report[0].startswith("Read 1 transcript.")
    assert "`memlora tidy`" in report[-1]
    assert "일정은" in project.run("search", decomposed("배포")).stdout
    assert "ferme" in project.run("search", "café").stdout
