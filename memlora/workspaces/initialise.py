"""Prepares a folder for workspaces. Running it again changes nothing that is there."""

import os
from pathlib import Path

from memlora.errors import MemloraError
from memlora.git import Git
from memlora.workspaces import keys
from memlora.workspaces.git import commits
from memlora.workspaces.repository import Repository, find_label, repository_at
from memlora.workspaces.rules.chain import TRUSTED_REF
from memlora.workspaces.rules.seals import KEY_BYTES
from memlora.workspaces.storage import Json, pretty, write_under

_OLDEST_GIT = (2, 38)
_STARTER_FILES = {
    "config.json": pretty({"schemaVersion": 1}),
    ".gitignore": b"/authority/\n/changesets/\n/index/\n/private/\n",
}


def initialise(folder: Path) -> Json:
    if label := find_label(folder):
        raise MemloraError(f"{label.folder} is a view. Run `awbs init` in a project instead.")
    repository = _repository_for(folder)
    repository.private.mkdir(mode=0o700, exist_ok=True)
    with repository.locked():
        for name, content in _STARTER_FILES.items():
            if not (repository.state / name).exists():
                write_under(repository.state, name, content)
        creates_key = not keys.key_file(repository).exists() and not _has_had_a_key(repository)
        if creates_key:
            keys.write_key(repository, os.urandom(KEY_BYTES))
    return {
        "projectRoot": str(repository.root),
        "keyPath": str(keys.key_file(repository)),
        "keyCreated": creates_key,
        "keyOnDisk": keys.key_file(repository).exists(),
    }


def _repository_for(folder: Path) -> Repository:
    git = Git(folder)
    major, minor = git.text("version").split()[2].split(".")[:2]
    if (int(major), int(minor)) < _OLDEST_GIT:
        raise MemloraError(f"Workspaces need git 2.38 or later, not {major}.{minor}. Upgrade git.")
    repository = repository_at(folder)
    # A repository of dotfiles does not make everything under the home folder one project.
    is_dotfiles = repository and repository.root == Path.home().resolve() != folder.resolve()
    if is_dotfiles or git.answer("rev-parse", "--git-dir") is None:
        git.as_the_user().run("init", "--quiet")
        repository = repository_at(folder)
    if not repository:
        raise MemloraError(f"{folder} is not a working tree. Run `awbs init` in a checkout.")
    return repository


def _has_had_a_key(repository: Repository) -> bool:
    """A new key would orphan whatever the old one sealed."""
    has_ledger = commits.resolve(repository.git, TRUSTED_REF) is not None
    return has_ledger or keys.recovery_file(repository).exists()
