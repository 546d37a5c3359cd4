"""What the model is told. It goes through MCP, which Codex runs even before it trusts the hooks."""

from pathlib import Path

from memlora.clients.install.formats import Section, WholeFile
from memlora.clients.install.targets import Target

_SKILL_MARK = "<!-- Written by `memlora init`. Delete this line to keep your own changes. -->"

AGENTS_SECTION = Section(
    begin="<!-- memlora:begin -->",
    body="""\
## Project memory

If the `memlora` MCP server is available, it holds this project's decisions, constraints and
abandoned approaches, as recorded from earlier sessions.

- If no memlora notes are in your context yet, call `get_session_state` before you start work.
- Call `recall` before you choose a library, a design or a setting, and `search_history` to find
  out what was said before.
- The notes record the past. What the user says now comes first.""",
    end="<!-- memlora:end -->",
)

SYNC_SKILL = WholeFile(
    content=f"""\
---
name: ck-sync
description: Load this project's recorded decisions, constraints and abandoned approaches from \
memlora. Use when starting work, after switching between Claude Code and Codex, or when asked to \
sync memory.
---
{_SKILL_MARK}

1. Call `get_session_state` on the `memlora` MCP server. It returns the current notes, with those
   from recent sessions in either client.
2. Call `recall` with a few words about the task in hand.
3. Tell the user in one line that the memory is loaded, and carry on. Do not repeat the notes.

Use the MCP tools rather than the `memlora` command: a sandboxed shell cannot write to the store.
If the server is missing, ask the user to run `memlora doctor`.
""",
    mark=_SKILL_MARK,
)


TIDY = "memlora-tidy"
_TIDY_TEXT = Path(__file__).with_name("tidy_skill.md").read_text(encoding="utf-8")

SKILLS = {
    "ck-sync": SYNC_SKILL,
    TIDY: WholeFile(_TIDY_TEXT.replace("MARK", _SKILL_MARK, 1), _SKILL_MARK),
}


def skills(folder: str, client: str) -> list[Target]:
    return [
        Target(f"{folder}/{name}/SKILL.md", f"{client}'s {name} skill", skill)
        for name, skill in SKILLS.items()
    ]
