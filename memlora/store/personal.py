"""The user's personal memories: a store like any other, which all their projects read."""

import os

from memlora.locations import memlora_home
from memlora.project import Project

FOLDER = "personal"


def personal(project: Project) -> Project:
    """Return the project as it is, but with the personal store."""
    twin = object.__new__(Project)
    vars(twin).update(vars(project), folder=os.path.join(memlora_home(), FOLDER))
    twin.store_path = twin.path(os.path.basename(project.store_path))
    return twin


def is_personal(project: Project) -> bool:
    return project.folder == os.path.join(memlora_home(), FOLDER)


def with_personal(project: Project) -> list[Project]:
    twin = personal(project)
    return [project, twin] if os.path.isdir(twin.folder) else [project]
