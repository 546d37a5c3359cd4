"""One store for each logical project."""

import shutil

import pytest

from memlora.locations import comparable_path, windows_path, wsl_path

RULE = "Never deploy on Fridays."


def texts(project, cwd=None):
    return [memory["text"] for memory in project.json("show", cwd=cwd)]


@pytest.fixture
def project(project):
    project.run("remember", RULE)
    return project


def test_subfolder_worktree_and_symlink_share_the_store(project):
    subfolder, worktree = project.root / "src" / "deep", project.root.with_name("feature")
    subfolder.mkdir(parents=True)
    project.git("worktree", "add", "-q", str(worktree))
    link = project.root.with_name("link")
    link.symlink_to(project.root, target_is_directory=True)

    for folder in (subfolder, worktree, link):
        assert texts(project, folder) == [RULE]
        assert RULE in project.hook("SessionStart", source="startup", cwd=str(folder))


def test_moved_checkout_keeps_its_memories_and_finds_its_old_sessions(project):
    project.drain()
    project.kill()
    project.say([{"role": "user", "text": "Never use pickle in this project."}])
    project.root = project.root.rename(project.root.with_name("renamed"))

    project.run("import")

    assert sorted(texts(project)) == [RULE, "Never use pickle in this project."]


def test_reset_does_not_lose_the_way_to_sessions_from_before_a_move(project):
    project.capture([{"role": "user", "text": "Never use pickle in this project."}])
    project.kill()
    project.root = project.root.rename(project.root.with_name("renamed"))

    project.run("reset", "--yes")
    project.run("import")

    assert texts(project) == ["Never use pickle in this project."]


def test_git_clean_loses_nothing(project):
    project.git("clean", "-qxfd")

    assert texts(project) == [RULE]


def test_fresh_clone_at_the_same_path_gets_its_memories_back(project):
    project.kill()
    origin = project.root.rename(project.root.with_name("origin"))
    project.execute(["git", "clone", "-q", str(origin), str(project.root)], cwd=origin)
    project.init()

    assert texts(project) == [RULE]


def test_projects_with_one_folder_name_stay_apart(project, new_project):
    namesake = new_project(f"elsewhere/{project.root.name}", beside=project)

    assert texts(namesake) == []


def test_repository_nested_in_a_project_is_not_part_of_it(project):
    project.git("init", "-q", "vendor")

    done = project.run("show", cwd=project.root / "vendor", check=False)

    assert "memlora init" in done.stderr


def test_submodule_is_a_subfolder(project, new_project):
    library = new_project("library", init=False, beside=project)
    project.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.root), "lib")

    assert texts(project, project.root / "lib") == [RULE]


def test_git_folder_may_lie_outside_the_checkout(new_project):
    project = new_project(init=False)
    project.git("init", "-q", "--separate-git-dir", str(project.home / "elsewhere.git"))
    (project.root / "src").mkdir()

    project.run("init", cwd=project.root / "src")
    project.run("remember", RULE)
    project.git("clean", "-qxfd")

    assert texts(project) == [RULE]


def test_project_identity_joins_two_checkouts(project, new_project):
    other = new_project("other", beside=project)
    for each in (project, other):
        (each.root / ".memlora" / "config.toml").write_text('project_identity = "acme/shop"\n')

    project.run("remember", "Never skip code review.")

    assert texts(other) == ["Never skip code review."]


def test_folder_outside_git_works_and_can_move(new_project):
    project = new_project(init=False)
    shutil.rmtree(project.root / ".git")
    project.init()
    project.run("remember", RULE)
    project.kill()
    project.root = project.root.rename(project.root.with_name("moved"))

    assert texts(project) == [RULE]


def test_windows_and_wsl_spell_one_folder():
    assert wsl_path(r"C:\Work\repo") == "/mnt/c/Work/repo"
    assert windows_path("/mnt/c/Work/repo") == r"C:\Work\repo"
    assert comparable_path("c:/work/REPO/") == comparable_path("/mnt/c/Work/repo")
    assert comparable_path("/mnt/code/Repo") != comparable_path("/mnt/code/repo")
