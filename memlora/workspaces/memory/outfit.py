"""The files that connect a folder to a project's memory."""

import tempfile
from pathlib import Path

from memlora.clients.install import plans
from memlora.project import CONFIG, PARENT_POINTER, Project


def view_files(project: Project) -> dict[str, str]:
    """Return the hooks and the pointer for a new view; nothing once memlora is uninstalled."""
    if not any(plans.has_hooks(Path(folder)) for folder in (project.root, project.main)):
        return {}
    with tempfile.TemporaryDirectory() as scratch:
        files = {
            path.relative_to(scratch).as_posix(): path.read_text(encoding="utf-8")
            for path in plans.install_hooks(Path(scratch))
        }
    return files | {Path(PARENT_POINTER).as_posix(): f"{project.main}\n"}


def installed_files() -> list[str]:
    """Return what `memlora init` wrote in a project, which git may not track."""
    return [CONFIG, plans.RECEIPT, *(target.name for target in plans.targets())]
