"""PostToolUse: note what a Read gave this context, for the read gate."""

from memlora.hooks.call import Call
from memlora.hooks.read_gate import after_read


def handle(call: Call) -> None:
    if call.text("tool_name") == "Read":
        after_read(call)
