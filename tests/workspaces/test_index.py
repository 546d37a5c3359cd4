import hashlib
import json
import shutil

from tests.workspaces.driver import Site, write


def paths(site, *arguments):
    found = site.run("index", "query", "--json", *arguments).stdout
    return [row["path"] for row in json.loads(found)]


def test_the_index_describes_the_trusted_tree(site):
    write(site.root, {"untracked": ""})

    assert site.json("index", "rebuild")["active"] == 10

    [row] = site.json("index", "query", "README")
    assert (site.root / ".awbs" / "index" / "files.sqlite").is_file()
    assert row.pop("mtime").endswith("Z")
    assert row == {
        "path": "README.md",
        "kind": "file",
        "sha256": hashlib.sha256(b"hello\n").hexdigest(),
        "size": 6,
        "commit": site.git("rev-parse", "HEAD"),
        "status": "active",
        "summary": "file, 6 bytes",
        "summarySource": "fallback",
    }


def test_json_before_the_term_does_not_swallow_it(site):
    assert paths(site, "deep") == ["B/deep", "B/deep/c.txt"]


def test_deleted_files_stay_as_removed_even_if_the_index_is_lost(site):
    held = site.git("rev-parse", "HEAD")
    site.apply(site.changeset({"B/deep/c.txt": None}))
    site.apply(site.changeset({"B/b.txt": "new\n"}))

    assert paths(site, "deep") == []
    assert paths(site, "--status", "all", "deep") == ["B/deep", "B/deep/c.txt"]
    for lose in (shutil.rmtree, lambda folder: write(folder, {"files.sqlite": "damaged" * 99})):
        lose(site.root / ".awbs" / "index")
        removed = site.json("index", "query", "--status", "removed")
        assert [(row["kind"], row["commit"]) for row in removed] == [
            ("directory", held),
            ("file", held),
        ]


def test_a_file_that_became_a_folder_is_a_folder(site):
    site.apply(site.changeset({"B/b.txt": None, "B/b.txt/inner": ""}))

    rows = site.json("index", "query", "b.txt", "--status", "all")

    found = {row["path"]: (row["kind"], row["status"]) for row in rows}
    assert found == {"B/b.txt": ("directory", "active"), "B/b.txt/inner": ("file", "active")}


def test_any_characters_work_in_a_term(tmp_path):
    names = ["高德地图.md", "C++.md", "100%.md", "userCache.py", "Émile.txt", "x"]
    site = Site.create(tmp_path / "p", dict.fromkeys(names, ""))
    site.run("summary", "set", "x", "--text", 'Runs rm -rf AND says "no" (twice)')
    expected = {
        "地图": "高德地图.md",
        "图": "高德地图.md",
        "c++": "C++.md",
        "%": "100%.md",
        "caching users": "userCache.py",
        "erCa": "userCache.py",
        "émile": "Émile.txt",
        "-rf": "x",
        "AND": "x",
        '"no': "x",
        "(": "x",
    }

    assert {term: paths(site, "--", term) for term in expected} == {
        term: [path] for term, path in expected.items()
    }
    for term in ("_", "*", "'; DROP TABLE files", "NEAR(a b)", "terms:", "\udcff"):
        assert paths(site, term) == []


def test_a_summary_outlives_edits_to_its_file(site):
    def source():
        return site.json("index", "query", "billing")[0]["summarySource"]

    written = site.json("summary", "set", "./B/b.txt", "--text", "Billing rules")
    assert written["sha256"] == hashlib.sha256(b"b\n").hexdigest()
    assert source() == "external"

    site.apply(site.changeset({"B/b.txt": "new\n"}))

    assert source() == "path-level"
    assert site.json("summary", "list") == [site.json("summary", "get", "B/b.txt")] == [written]


def test_summaries_as_people_and_other_tools_save_them(site):
    lines = (
        '\ufeff{"path": "A", "summary": "old"}\r\n\r\n{"path": "A/", "summary": "新", "by": "me"}'
    )
    write(site.root, {".awbs/summaries/files.jsonl": lines, "note": "\ufeffone\r\ntwo\u2028\r\n"})

    site.run("summary", "set", "B", "--file", "note")

    found = site.json("summary", "list")
    assert [(row["path"], row["summary"]) for row in found] == [("A", "新"), ("B", "one\ntwo")]
    assert found[0]["by"] == "me"
    assert site.json("summary", "get", "B2") is None
    assert "no summary" in site.refused("summary", "get", "B2")


def test_bad_summaries_are_refused_and_nothing_is_lost(site):
    write(site.root, {"utf16": "x".encode("utf-16"), "long": " x" * 60_000})
    for arguments, said in (
        (["A"], "either"),
        (["A", "--text", " "], "characters"),
        (["A", "--file", "long"], "characters"),
        (["A", "--file", "utf16"], "UTF-8"),
        (["../x", "--text", "x"], ".."),
    ):
        assert said in site.refused("summary", "set", *arguments)

    broken = '{"path": "A", "summary": "kept"}\n{"path": "B"\n'
    write(site.root, {".awbs/summaries/files.jsonl": broken})
    assert "line 2" in site.refused("summary", "set", "A", "--text", "x")
    assert (site.root / ".awbs" / "summaries" / "files.jsonl").read_text() == broken
