import json
import shutil
import stat
import subprocess
from pathlib import Path

import click
import pytest

from memlora.cli.workspace import workspace
from tests.workspaces.driver import AWBS, REF, Site, posix_only, view_id, write


def test_init_makes_a_repository_and_is_safe_to_repeat(tmp_path):
    site = Site(tmp_path)
    assert "awbs init" in site.run("ledger", "verify", code=1).stderr

    assert site.json("init")["keyCreated"]
    key = (site.private / "key").read_bytes()
    write(site.root, {".awbs/config.json": "mine"})

    assert not site.json("init")["keyCreated"]
    assert (site.private / "key").read_bytes() == key
    assert (site.root / ".awbs" / "config.json").read_text() == "mine"
    assert "no commit" in site.refused("ledger", "bootstrap")
    assert "bootstrap" in site.refused("view", "create", "--out", "v", "--write", ".")
    assert not site.json("ledger", "verify", code=1)["ok"]


@posix_only
def test_only_its_owner_can_read_the_key(site):
    assert stat.S_IMODE((site.private / "key").stat().st_mode) == 0o600
    assert stat.S_IMODE(site.private.stat().st_mode) == 0o700


def test_init_never_replaces_a_lost_key(site):
    (site.private / "key").unlink()

    assert not site.json("init")["keyOnDisk"]
    assert "Restore it from a backup" in site.refused("view", "list")
    report = site.json("ledger", "verify", code=1)
    assert not report["ok"] and "no key" in report["errors"][0]


def test_the_manuals_way_to_start_anew_keeps_what_was_applied(site):
    site.apply(site.changeset({"B/b.txt": "applied\n"}))
    (site.private / "key").unlink()
    assert "start anew" in site.run("init").stdout

    site.git("merge", "--ff-only", f"{REF}^2")
    site.git("update-ref", "-d", REF)
    for folder in (site.private, site.root / ".awbs" / "authority"):
        shutil.rmtree(folder)
    site.run("init")
    site.run("ledger", "bootstrap")

    assert site.trusted("B/b.txt") == "applied"
    site.assert_sound()


def test_init_does_not_take_a_repository_of_dotfiles_for_the_project(home):
    site = Site(home.resolve() / "project")
    site.root.mkdir()
    site.git("init", "-q", cwd=home)

    assert site.json("init")["projectRoot"] == str(site.root)
    assert not (home / ".awbs").exists()


def test_bootstrap_trusts_head_once(site):
    report = site.json("ledger", "verify")

    assert (report["currentTrustedCommit"], report["entries"]) == (site.git("rev-parse", "HEAD"), 1)
    assert "awbs adopt" in site.refused("ledger", "bootstrap")


def test_inspect_lists_every_event(site):
    site.apply(site.changeset({"B/b.txt": "new\n"}))
    site.run("view", "revoke", site.view())

    report = site.json("ledger", "inspect")

    entries = report["ledger"]["entries"]
    assert [entry["kind"] for entry in entries] == ["bootstrap", "view", "apply", "view", "revoke"]
    assert report["headEntryId"] == entries[-1]["entryId"]
    assert entries[2]["changesetId"] in site.run("ledger", "inspect").stdout


def recommit(site, tree=f"{REF}^{{tree}}", edit=lambda message: message):
    message = edit(site.git("log", "-1", "--format=%B", REF))
    forged = site.git("commit-tree", tree, "-p", f"{REF}^1", "-p", f"{REF}^2", "-m", message)
    site.git("update-ref", REF, forged)


def flip(message):
    at = len(message) - 20
    return message[:at] + ("A" if message[at] != "A" else "B") + message[at + 1 :]


TAMPERINGS = {
    "rolled back": lambda site: site.git("update-ref", REF, f"{REF}^"),
    "moved": lambda site: site.git("update-ref", REF, "HEAD"),
    "deleted": lambda site: site.git("update-ref", "-d", REF),
    "another tree": lambda site: recommit(site, tree="HEAD^{tree}"),
    "edited seal": lambda site: recommit(site, edit=flip),
    "edited subject": lambda site: recommit(site, edit=lambda message: "x" + message),
}


@pytest.mark.parametrize("tampering", TAMPERINGS)
def test_a_tampered_ref_stops_everything_until_it_is_restored(site, tampering):
    view = site.view()
    write(view, {"B/new": ""})
    waiting = site.collect(view)["changesetId"]
    site.apply(site.changeset({"B/b.txt": "new\n"}))
    good = site.git("rev-parse", REF)

    TAMPERINGS[tampering](site)

    for command in ("ledger verify", "ledger inspect", "authority verify", "db audit"):
        report = site.json(*command.split(), code=1)
        assert not report["ok"] and "does not verify" in report["errors"][0]
    for command in (
        ("changeset", "collect", "--workspace", view),
        ("changeset", "apply", waiting, "--rebase"),
        ("ledger", "bootstrap"),
        ("db", "clean-rebuild"),
        ("land",),
    ):
        assert f"`git update-ref {REF} {good}`" in site.refused(*command)
    site.git("update-ref", REF, good)
    site.assert_sound()


def test_a_seal_is_bound_to_its_tree_even_without_the_mark(site):
    site.apply(site.changeset({"B/b.txt": "new\n"}))
    recommit(site, tree="HEAD^{tree}")
    (site.private / "mark").unlink()

    assert "not sealed" in site.json("ledger", "verify", code=1)["errors"][0]


def test_deleting_the_mark_accepts_a_deliberate_rollback(site):
    site.apply(site.changeset({"B/b.txt": "new\n"}))
    site.git("update-ref", REF, f"{REF}^")
    (site.private / "mark").unlink()

    site.assert_sound()
    assert site.trusted("B/b.txt") == "b"


def test_a_newer_format_is_refused_by_name(site):
    site.view()
    recommit(site, edit=lambda message: message.replace("seal-v1", "seal-v2"))

    assert "Upgrade memlora" in site.refused("view", "list")


def test_edited_mirrors_are_reported_and_rebuilt_and_decide_nothing(site):
    view = site.view("--read", "A", "--write", "B")
    site.apply(site.changeset({"B/b.txt": "new\n"}))
    folder, contract = site.root / ".awbs" / "authority", f"views/{view_id(view)}/mirror.json"
    original = (folder / contract).read_text()
    edits = {
        "catalog.mirror.jsonl": None,
        "ledger.mirror.jsonl": "{}\n",
        "receipts/made-up.json": "{}",
        contract: json.dumps(json.loads(original) | {"writePaths": ["."]}),
    }
    write(folder, edits)
    write(view, {"A/a.txt": "stray\n"})
    names = [f".awbs/authority/{name}" for name in edits]

    assert site.collect(view, code=1)["status"] == "invalid"
    assert site.json("authority", "verify", code=1)["mirrorMismatches"] == names
    assert site.json("authority", "repair-mirrors") == {"repairedMirrors": names}
    assert (folder / contract).read_text() == original
    site.assert_sound()


def test_worktrees_share_one_ledger(site, tmp_path):
    linked = tmp_path / "linked"
    site.git("worktree", "add", "-q", linked)
    view = site.view(cwd=linked)
    write(view, {"B/b.txt": "new\n"})

    site.apply(site.collect(view)["changesetId"], cwd=linked / "A")
    site.run("land", cwd=linked)

    assert (linked / "B" / "b.txt").read_text() == "new\n"
    assert (site.root / "B" / "b.txt").read_text() == "b\n"
    site.assert_sound()


def test_a_sha256_repository_works(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    site = Site.create(tmp_path / "p")

    commit = site.apply(site.changeset({"B/b.txt": None, "B/new": ""}))["currentTrustedCommit"]

    assert len(commit) == 64
    site.assert_sound()


def test_both_programs_give_the_same_answers_and_errors(site):
    memlora = [str(Path(AWBS).with_name("memlora")), "workspace"]
    for arguments, code in ((["ledger", "verify", "--json"], 0), (["view", "inspect", "视图"], 1)):
        ours, theirs = (
            subprocess.run([*program, *arguments], cwd=site.root, capture_output=True)
            for program in ([AWBS], memlora)
        )
        assert (ours.returncode, ours.stdout, ours.stderr) == (code, theirs.stdout, theirs.stderr)
        assert len((ours.stdout + ours.stderr).splitlines()) == 1


def commands(group, prefix=()):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, (*prefix, name))
        else:
            yield " ".join((*prefix, name)), command


def test_every_command_takes_json_and_is_documented():
    manual = (Path(__file__).parents[2] / "docs" / "workspaces.md").read_text(encoding="utf-8")
    for name, command in commands(workspace):
        options = [p for p in command.params if isinstance(p, click.Option) and not p.hidden]
        assert command.help and all(option.help for option in options)
        assert "--json" in [option.opts[-1] for option in options]
        assert f"`{name}" in manual
        assert all(option.opts[-1] in manual for option in options), name


def test_a_moved_project_keeps_its_ledger(site, tmp_path):
    changeset = site.changeset({"B/b.txt": "new\n"})
    moved = Site(Path(shutil.move(site.root, tmp_path / "moved")))

    moved.apply(changeset)

    moved.assert_sound()
