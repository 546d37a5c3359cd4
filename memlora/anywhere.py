"""What `init --user` registers: `python -m memlora.anywhere hook CLIENT EVENT`, or `mcp-serve`.

Clients start these in every folder. They act only in a project that `init` has set up. Codex ties
its trust to a hook's text, so this module keeps its name.
"""

import os
import sys

from memlora import clients
from memlora.clients.install.presence import has_hooks, is_set_up
from memlora.errors import MemloraError
from memlora.project import find_project


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["hook"]:
        _hook(arguments[1:])
    elif arguments == ["mcp-serve"] and not _is_on(os.getcwd()):
        from mcp.server import MCPServer

        # A client reports a server that exits, and shows the model whatever one offers.
        MCPServer("memlora", log_level="ERROR").run("stdio")
    else:
        from memlora.cli.main import cli

        cli(arguments, prog_name="memlora")


def _hook(arguments: list[str]) -> None:
    try:
        client = clients.named(arguments[0])
        folder = os.path.realpath(client.launch_folder() or os.getcwd())
        # The client runs the project's own hooks as well, if it finds them.
        is_needed = _is_on(folder) and not any(
            has_hooks(client, each) for each in client.hook_folders(folder)
        )
    except Exception:  # A hook exits 0 whatever happens; `doctor` meets the same fault.
        is_needed = False
    if is_needed:
        from memlora.hooks.dispatch import run

        run(arguments[1:])
    while sys.stdin.buffer.read(1 << 20):  # The client must not see a broken pipe.
        pass


def _is_on(folder: str) -> bool:
    try:
        project = find_project(folder)
    except MemloraError:  # Broken settings, which the hook or the server will report.
        return True
    return project is not None and is_set_up(project)


if __name__ == "__main__":
    main(sys.argv[1:])
