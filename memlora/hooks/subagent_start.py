"""SubagentStart: a subagent gets neither SessionStart nor prompt context."""

from memlora.hooks.block import block_reply as handle

__all__ = ["handle"]
