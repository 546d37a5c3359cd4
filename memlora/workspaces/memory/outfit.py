"""The files that connect a folder to a project's memory."""

from pathlib import Path

from memlora.clients.install import plans
from memlora.clients.install.launcher import Launcher
from memlora.project import CONFIG, PARENT_POINTER, Project


def view_files(project: Project, view: Path) -> dict[str, str]:
    """Return the hooks, MCP servers and pointer for a view; none once memlora is uninstalled."""
    if not any(plans.has_hooks(Path(folder)) for folder in (project.root, project.main)):
        return {}
    launcher = Launcher(view, is_shared=False)
    files = {
        target.name: target.format.add("", launcher).rstrip("\n") + "\n"
        for target in plans.targets()
        if target.launches
    }
    return files | {Path(PARENT_POINTER).as_posix(): f"{project.main}\n"}


def installed_files() -> list[str]:
    """Return what `memlora init` wrote in a project, which git may not track."""
    return [CONFIG, plans.RECEIPT, *(target.name for target in plans.targets())]
