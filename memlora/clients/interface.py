"""What memlora needs of a client. Hooks import this, so each client imports its parts late."""

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
    from pathlib import Path
    from typing import Protocol

    from memlora.clients.hindsight import Found, ReaderState
    from memlora.clients.install.targets import Place, Target
    from memlora.clients.records import Record
    from memlora.diagnosis import Diagnosis
    from memlora.guard.effects import Effect

    class Reader(Protocol):
        """`state` is a dataclass, and is stored with the cursor."""

        @property
        def state(self) -> ReaderState: ...

        def wants(self, line: bytes) -> bool: ...

        def items(self, record: Record, offset: int) -> Iterator[Found]: ...


DENY, ASK = "deny", "ask"


class Reply:
    """`text` is for the model, or the reason for a `decision`. `notice` is for the user alone."""

    def __init__(self, text: str, decision: str = "", notice: str = "") -> None:
        self.text, self.decision, self.notice = text, decision, notice


class Client:
    """A client overrides what it has. To add one, list it in `memlora.clients.CLIENTS`."""

    name = ""  # stored with its sessions, and the name of its program
    title = ""
    # The variables that name its folders.
    folder_variables: tuple[str, ...] = ()
    # The variable that names the session to an MCP server.
    session_variable = ""
    # Whether a hook can hand a call to the user.
    can_ask = False

    # Hooks

    def sent(self, payload: "Mapping[str, object]") -> bool:
        """Tell its payloads from other clients': all run the same commands."""
        return False

    def launch_folder(self) -> str:
        """Return where the session began, if a payload's `cwd` can be elsewhere."""
        return ""

    def effects(self, tool: str, given: "Mapping[str, object]", folder: str) -> "list[Effect]":
        """Return what a call of one of its tools would do."""
        return []

    def render(self, event: str, reply: Reply) -> str:
        output = {"hookEventName": event}
        if reply.decision:
            output |= {"permissionDecision": reply.decision, "permissionDecisionReason": reply.text}
        else:
            output["additionalContext"] = reply.text
        answer: dict[str, object] = {"hookSpecificOutput": output} if reply.text else {}
        return json.dumps(answer | ({"systemMessage": reply.notice} if reply.notice else {}))

    def session_of_call(self, meta: "Mapping[str, object]") -> str:
        """Return the session that an MCP call names."""
        return ""

    # Rule files

    def loads(self, name: str, is_imported: bool, others: "Sequence[str]") -> bool:
        """Tell whether it reads this rule file, or what that imports, by itself."""
        return False

    def own_memories(self, root: str) -> "Iterable[Path]":
        """Return the files of notes that it keeps on a project."""
        return ()

    def skill_prompt(self, skill: str) -> str:
        return f"Use the {skill} skill."

    # Transcripts

    def last_unreported(self) -> float:
        """Return when it last wrote a transcript that no hook may have reported, or 0."""
        return 0

    def transcript_files(self) -> "Iterable[Path]":
        """Return the files that may hold sessions."""
        return ()

    def identify(self, record: "Record", name: str) -> tuple[str, str | None, bool] | None:
        """If the record is its own: the transcript's id, its folder, and whether that is final."""
        return None

    def reader(
        self, session: str, state: "Record", record_at: "Callable[[int], Record]"
    ) -> "Reader":
        raise NotImplementedError

    def calls(self, record: "Record") -> "Iterable[tuple[str, Record]]":
        """Return the tool calls in a record, named and shaped as in a hook's payload."""
        return ()

    # Settings

    # Where `init` registers the hooks and the server, from a project's folder.
    hooks_file = server_file = ""

    def hook_folders(self, folder: str) -> list[str]:
        """Return the folders whose `hooks_file` it reads when started in this one."""
        return []

    def server_folders(self, folder: str) -> list[str]:
        """The same for `server_file`. The last one that has our server counts."""
        return []

    def targets(self) -> "Sequence[Target]":
        """Return the files that `init` has a part in."""
        return ()

    def user_places(self) -> "Sequence[Place]":
        """Return the files that `init --user` has a part in: the hooks', then the server's."""
        return ()

    def diagnose(self, folder: "Path") -> "list[Diagnosis]":
        """Say what it would get of memlora if it were started in this folder."""
        return []


def field(fields: "Mapping[str, object]", name: str) -> str:
    """Return a field as text that can be stored; one of the wrong type reads as empty."""
    value = fields.get(name)
    if not isinstance(value, str):
        return ""
    return value.encode(errors="replace").decode().replace("\0", "")
