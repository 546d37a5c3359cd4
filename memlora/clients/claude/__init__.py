"""Claude Code."""

import os

from memlora.clients.interface import Client, field
from memlora.project import ancestors, checkout_top, main_checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from pathlib import Path

    from memlora.clients.install.targets import Place, Target
    from memlora.clients.interface import Reader
    from memlora.clients.records import Record
    from memlora.diagnosis import Diagnosis
    from memlora.guard.effects import Effect


class Claude(Client):
    name, title = "claude", "Claude Code"
    folder_variables = ("CLAUDE_CONFIG_DIR",)
    session_variable = "CLAUDE_CODE_SESSION_ID"
    can_ask = True

    def launch_folder(self) -> str:
        return os.environ.get("CLAUDE_PROJECT_DIR", "")

    def effects(self, tool: str, given: "Mapping[str, object]", folder: str) -> "list[Effect]":
        from memlora.guard.effects import EDIT, Effect, edited, written

        path = os.path.join(folder, field(given, "file_path"))
        if tool == "Write":
            return [written(path, field(given, "content"))]
        if tool in ("Edit", "MultiEdit"):
            listed = given.get("edits")
            edits = (
                [e for e in listed if isinstance(e, dict)] if isinstance(listed, list) else [given]
            )
            return [edited(path, [(field(e, "old_string"), field(e, "new_string")) for e in edits])]
        if tool == "NotebookEdit":
            path = os.path.join(folder, field(given, "notebook_path"))
            is_code = given.get("cell_type") != "markdown" and given.get("edit_mode") != "delete"
            return [Effect(EDIT, path, after=field(given, "new_source") if is_code else "")]
        if tool in ("Bash", "PowerShell"):
            from memlora.guard.shell import shell_effects

            return shell_effects(field(given, "command"), folder)
        return []

    def loads(self, name: str, is_imported: bool, others: "Sequence[str]") -> bool:
        folder, _, file = name.rpartition("/")
        if file == "AGENTS.md":
            return f"{folder}/CLAUDE.md".lstrip("/") not in others and "CLAUDE.md" not in others
        return file.startswith("CLAUDE.") or ".claude/rules/" in name

    def own_memories(self, root: str) -> "Iterable[Path]":
        from memlora.clients.claude.files import memory_files

        return memory_files(root)

    def skill_prompt(self, skill: str) -> str:
        return f"/{skill}"

    def reader(
        self, session: str, state: "Record", record_at: "Callable[[int], Record]"
    ) -> "Reader":
        from memlora.clients.claude.reader import ClaudeReader

        return ClaudeReader(session, state, record_at)

    def transcript_files(self) -> "Iterable[Path]":
        from memlora.clients.claude.files import transcript_files

        return transcript_files()

    def identify(self, record: "Record", name: str) -> tuple[str, str | None, bool] | None:
        from memlora.clients.claude.files import identify

        return identify(record, name)

    def calls(self, record: "Record") -> "Iterable[tuple[str, Record]]":
        from memlora.clients.claude.reader import calls

        return calls(record)

    hooks_file, server_file = ".claude/settings.local.json", ".mcp.json"

    def hook_folders(self, folder: str) -> list[str]:
        """It also reads the main checkout's, but not on Windows, at home, or another user's."""
        top = checkout_top(folder)
        if not top or not hasattr(os, "geteuid"):
            return [folder]
        main = main_checkout(top)
        is_home = main == os.path.realpath(os.path.expanduser("~"))
        return [folder] if is_home or os.stat(main).st_uid != os.geteuid() else [main, folder]

    def server_folders(self, folder: str) -> list[str]:
        return ancestors(folder)[::-1]

    def targets(self) -> "Sequence[Target]":
        from memlora.clients.claude.settings import TARGETS

        return TARGETS

    def user_places(self) -> "Sequence[Place]":
        from memlora.clients.claude.settings import user_places

        return user_places()

    def diagnose(self, folder: "Path") -> "list[Diagnosis]":
        from memlora.clients.claude.settings import diagnose

        return diagnose(folder)
