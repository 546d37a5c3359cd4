"""Hands a new context the block."""

from memlora.hooks.call import Call, Reply
from memlora.retrieval.block import session_block


def block_reply(call: Call) -> Reply | None:
    if not call.settings.session_block:
        return None
    return Reply(session_block(call.store, call.project))
