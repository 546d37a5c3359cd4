"""PreToolUse: the read gate for reads, and the guard for everything else."""

from memlora.clients.interface import Reply
from memlora.hooks.call import Call


def handle(call: Call) -> Reply | None:
    if call.text("tool_name") == "Read":
        from memlora.hooks.read_gate import before_read

        return before_read(call)
    from memlora.hooks.guard import handle as guard

    return guard(call)
