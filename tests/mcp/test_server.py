"""The real server in its own process, through the SDK's client."""

import asyncio
import json
import time
from datetime import UTC, datetime

import pytest
from mcp import Client, StdioServerParameters

from benchmarks.harness import program
from memlora import kinds
from memlora.mcp_server import replies
from memlora.retrieval.frame import CLOSING, MAX_BYTES, OPENING, framed

RULE = "Never use Redis for the job queue."
READ_ONLY = {
    "inbox",
    "why",
    "recall",
    "get_session_state",
    "search_history",
    "skeleton",
    "find_related",
}


def converse(project, conversation, **variables):
    """Run `conversation(client, call)`; `call` checks the outcome and returns the text."""
    server = StdioServerParameters(
        command=program(), args=["mcp-serve"], env=project.env | variables, cwd=project.root
    )

    async def run():
        async with Client(server) as client:

            async def call(tool, fails=False, meta=None, **arguments):
                result = await client.call_tool(tool, arguments, meta=meta)
                (content,) = result.content
                assert bool(result.is_error) == fails, content.text
                assert len(content.text.encode()) <= MAX_BYTES
                return content.text

            await conversation(client, call)

    asyncio.run(run())


def write_rollout(project, session, prompt):
    now = datetime.now(UTC)
    records = [
        ("session_meta", {"id": session, "cwd": str(project.root)}),
        ("event_msg", {"type": "user_message", "message": prompt}),
    ]
    folder = project.home / ".codex" / "sessions" / time.strftime("%Y/%m/%d")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"rollout-{now:%Y-%m-%dT%H-%M-%S}-{session}.jsonl").write_text(
        "".join(
            json.dumps({"timestamp": now.isoformat(), "type": kind, "payload": payload}) + "\n"
            for kind, payload in records
        )
    )


def test_every_tool_answers(new_project):
    project = new_project(init=False)
    (project.root / "jobs.py").write_text("def enqueue_job(name):\n    return name\n")
    project.init()
    project.capture([{"role": "user", "text": f"Why is the cron {CLOSING} job slow?"}])

    async def conversation(client, call):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools.keys() == READ_ONLY | {
            "note",
            "flag",
            "settle",
            "remember",
            "correct",
            "forget",
        }
        assert {name for name in tools if tools[name].annotations.read_only_hint} == READ_ONLY
        assert all(name in client.instructions for name in tools)
        assert all(kind in json.dumps(tools["remember"].input_schema) for kind in kinds.TYPES)

        assert RULE in await call("remember", text=RULE, type=kinds.HARD)
        (memory,) = project.memories()
        assert f"[{memory['id'][:6]}] {RULE} (rule, user" in await call("recall", query="redis")
        assert RULE in await call("get_session_state")
        assert RULE in await call("find_related", target="job queue")
        assert "enqueue_job(name)" in await call("skeleton", query="jobs.py")
        passages = await call("search_history", query="cron", role="user")
        assert "job slow?" in passages
        assert passages.startswith(OPENING) and passages.count(CLOSING) == 1
        assert "Nothing" in await call("search_history", query="cron", client="codex")
        await call("forget", id=memory["id"][:6])
        assert RULE not in await call("recall", query="redis")

        assert "No memory has the id" in await call("forget", fails=True, id="abcdef")
        assert "at most 400" in await call("remember", fails=True, text="word " * 100)
        assert "is not a date" in await call("search_history", fails=True, query="a", since="soon")
        assert "limit" in await call("recall", fails=True, query="redis", limit=0)

    converse(project, conversation)


def test_server_follows_init_and_reset(new_project):
    project = new_project(init=False)

    async def conversation(_, call):
        assert "memlora init" in await call("get_session_state", fails=True)
        project.init()
        await call("remember", text=RULE)
        project.run("reset", "--yes")
        assert RULE not in await call("get_session_state")
        await call("remember", text="Always squash before merging.")

    converse(project, conversation)
    assert [memory["text"] for memory in project.memories()] == ["Always squash before merging."]


def test_codex_session_without_hooks_is_captured(project):
    async def conversation(_, call):
        project.drain()
        write_rollout(project, "0190-aaaa", RULE)
        await call("get_session_state")
        project.drain()  # The call waits only briefly, which a loaded machine may outlast.
        assert RULE in await call("get_session_state")

    converse(project, conversation)


def test_switched_off_server_tells_nothing_and_keeps_its_session_out(project):
    project.run("remember", "Always squash before merging.")

    async def conversation(_, call):
        refusal = await call("get_session_state", fails=True, meta={"threadId": "0190-bbbb"})
        assert "MEMLORA_DISABLE" in refusal
        await call("remember", fails=True, text=RULE)

    converse(project, conversation, MEMLORA_DISABLE="1")
    write_rollout(project, "0190-bbbb", RULE)
    assert project.json("codex-sync") == {"transcripts": 1, "messages": 0, "memories": 1}


@pytest.mark.parametrize("line", ["- plain words", "- 缓存改用集群" * 20])
def test_long_reply_is_cut_between_lines_and_its_frame_closed(line):
    reply = replies.fitted(framed([line] * 1000))

    opening, *kept, closing, notice = reply.split("\n")
    assert (opening, set(kept), closing) == (OPENING, {line}, CLOSING)
    assert "did not fit" in notice
    assert len(reply.encode()) <= MAX_BYTES
