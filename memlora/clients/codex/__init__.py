"""Codex."""

import os
import time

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

_DAY_SECONDS = 86_400
_RECENT_DAYS = 7
_MAX_FILES = 256


def codex_home() -> str:
    return os.environ.get("CODEX_HOME") or os.path.join(os.path.expanduser("~"), ".codex")


class Codex(Client):
    name, title = "codex", "Codex"
    folder_variables = ("CODEX_HOME",)

    def sent(self, payload: "Mapping[str, object]") -> bool:
        transcript = payload.get("transcript_path", "")  # null with `--ephemeral`
        is_rollout = transcript is None or os.path.basename(str(transcript)).startswith("rollout-")
        return is_rollout or "turn_id" in payload or payload.get("tool_name") == "apply_patch"

    def effects(self, tool: str, given: "Mapping[str, object]", folder: str) -> "list[Effect]":
        from memlora.guard.effects import patched
        from memlora.guard.shell import shell_effects

        if tool == "apply_patch":
            return patched(field(given, "command"), folder)
        return shell_effects(field(given, "command"), folder) if tool == "Bash" else []

    def session_of_call(self, meta: "Mapping[str, object]") -> str:
        return field(meta, "threadId")

    def last_unreported(self) -> float:
        """Hooks that are not trusted yet report nothing.

        Only rollouts begun in the last week count: one resumed later is left to the sweep.
        """
        sessions, now = os.path.join(codex_home(), "sessions"), time.time()
        newest, budget = 0.0, _MAX_FILES
        # From tomorrow, since Codex may have named the folder in another time zone.
        for age in range(-1, _RECENT_DAYS + 1):
            day = time.strftime("%Y/%m/%d", time.localtime(now - age * _DAY_SECONDS))
            folder = os.path.join(sessions, day)
            try:
                # Names begin with the time at which the session began.
                for name in sorted(os.listdir(folder), reverse=True)[:budget]:
                    budget -= 1
                    newest = max(newest, os.stat(os.path.join(folder, name)).st_mtime)
            except OSError:
                continue
        return newest

    def loads(self, name: str, is_imported: bool, others: "Sequence[str]") -> bool:
        return name.rpartition("/")[2] == "AGENTS.md" and not is_imported

    def skill_prompt(self, skill: str) -> str:
        return f"${skill}"

    def reader(
        self, session: str, state: "Record", record_at: "Callable[[int], Record]"
    ) -> "Reader":
        from memlora.clients.codex.reader import CodexReader

        return CodexReader(session, state, record_at)

    def transcript_files(self) -> "Iterable[Path]":
        from memlora.clients.codex.files import transcript_files

        return transcript_files()

    def identify(self, record: "Record", name: str) -> tuple[str, str | None, bool] | None:
        from memlora.clients.codex.files import identify

        return identify(record, name)

    def calls(self, record: "Record") -> "Iterable[tuple[str, Record]]":
        from memlora.clients.codex.reader import calls

        return calls(record)

    hooks_file, server_file = ".codex/hooks.json", ".codex/config.toml"

    def hook_folders(self, folder: str) -> list[str]:
        """Only a folder with a `.codex` counts, even where its hooks come from elsewhere."""
        layers = self.server_folders(folder)
        return [self.hooks_for(f) for f in layers if os.path.isdir(os.path.join(f, ".codex"))]

    def hooks_for(self, folder: str) -> str:
        """In a linked worktree it takes hooks from the same folder of the main checkout."""
        top = checkout_top(folder)
        return main_checkout(top) + folder[len(top) :] if top else folder

    def server_folders(self, folder: str) -> list[str]:
        folders = ancestors(folder)
        return folders[folders.index(checkout_top(folder) or folders[0]) :: -1]

    def targets(self) -> "Sequence[Target]":
        from memlora.clients.codex.settings import TARGETS

        return TARGETS

    def user_places(self) -> "Sequence[Place]":
        from memlora.clients.codex.settings import user_places

        return user_places()

    def diagnose(self, folder: "Path") -> "list[Diagnosis]":
        from memlora.clients.codex.settings import diagnose

        return diagnose(folder)
