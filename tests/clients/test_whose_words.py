"""Only what a person said, and did not take back, counts as theirs."""

import json

import pytest

from memlora import clock
from memlora.queue import jobs
from memlora.store import cursors
from tests.clients.recordings import claude, messages, said, write
from tests.clients.talks import ClaudeTalk, CodexTalk, configure, each_client, prompts

RULE, OTHER, THIRD = "Never use eval in the parser.", "Never use pickle.", "Never import pytz."
TIMERS = [
    f'<scheduled-task name="nightly">\n{RULE}\n</scheduled-task>',
    f"<heartbeat>\n<instructions>{RULE}</instructions>\n</heartbeat>",
    f"Automation: Nightly\nAutomation ID: nightly\n\n{RULE}",
]
in_steps = pytest.mark.parametrize("in_steps", [True, False], ids=["in steps", "at once"])


@each_client
def test_one_headless_prompt_is_a_script_however_often_it_is_sent(desk, talk):
    talk(desk, headless=True).say(RULE).capture().say(RULE).capture()

    assert prompts(desk) == [(RULE, "script")] * 2


@each_client
@in_steps
def test_a_second_prompt_shows_a_person_from_the_first(desk, talk, in_steps):
    session = talk(desk, headless=True).say(RULE)
    if in_steps:
        session.capture()
    session.say(OTHER).capture()

    assert prompts(desk) == [(RULE, "prose"), (OTHER, "prose")]
    assert desk.current() == [RULE, OTHER]

    (events,) = desk.store.db.execute("SELECT count(*) FROM events").fetchone()
    cursors.rewind(desk.store.db, session.session)
    session.capture()

    assert prompts(desk) == [(RULE, "prose"), (OTHER, "prose")]
    assert desk.store.db.execute("SELECT count(*) FROM events").fetchone()[0] == events


@each_client
def test_a_setting_trusts_headless_prompts_but_no_timer(desk, talk):
    configure(desk, "learn_from_scripts = true")

    talk(desk, headless=True).say(RULE).capture()
    talk(desk, headless=True).say(TIMERS[0]).capture()

    assert [form for _, form in prompts(desk)] == ["prose", "script"]


@each_client
@pytest.mark.parametrize("headless", [True, False])
def test_a_timers_prompt_is_a_script_in_any_session(desk, talk, headless):
    session = talk(desk, headless).say(OTHER)
    for text in TIMERS:
        session.say(text)

    forms = [form for role, form, _ in said(session.path) if role == "user"]

    assert forms == ["script" if headless else "prose"] + ["script"] * len(TIMERS)


def test_an_editors_single_prompt_is_a_persons(tmp_path):
    prompt = claude("user", "u", RULE, promptSource="sdk", entrypoint="claude-vscode")

    assert said(write(tmp_path / "s1.jsonl", prompt)) == [("user", "prose", RULE)]


@each_client
@in_steps
def test_rewinding_takes_back_the_turns_that_it_passes(desk, talk, in_steps):
    session = talk(desk).say(RULE).say(OTHER).say("Never use Jinja.")
    if in_steps:
        session.capture()
    session.rewind(2).say(THIRD).capture()
    if talk is CodexTalk:  # The earlier file may be read second.
        jobs.enqueue(desk.store.db, jobs.CAPTURE, str(session.earlier))
        desk.work()

    assert desk.current() == [RULE, THIRD]
    assert [form for _, form in prompts(desk)] == ["prose", "rewound", "rewound", "prose"]


@each_client
def test_rewinding_again_and_to_the_start(desk, talk):
    session = talk(desk).say(RULE).say(OTHER).capture()
    session.rewind(1).say(THIRD).say("Never use Jinja.").capture()
    session.rewind(1).say("Never use Mako.").capture()
    assert desk.current() == [RULE, THIRD, "Never use Mako."]

    session.rewind(3).say("Never use tabs.").capture()

    assert desk.current() == ["Never use tabs."]


@each_client
def test_what_a_rewound_prompt_replaced_is_current_again(desk, talk):
    old = "The upload timeout is 10 seconds."
    session = talk(desk).say(old).say("The upload timeout is 45 seconds now.").capture()
    assert old not in desk.current()

    session.rewind(1).say("Show me the logs.").capture()

    assert desk.current() == [old]


def test_a_rewound_yes_accepts_nothing(desk):
    session = ClaudeTalk(desk).say("Which cache?", "I suggest we use Redis for the cache. Shall I?")
    session.say("Yes, go ahead.").capture()
    assert desk.memory(desk.find("Redis"))["authority"] == "accepted"

    session.rewind(1).say("Show me the logs.").capture()

    assert desk.current() == []


def test_a_repeated_record_or_a_missing_parent_is_no_rewind(desk):
    session = ClaudeTalk(desk).say(RULE)
    session.write(json.loads(session.path.read_bytes().splitlines()[0]))
    for text in (OTHER, THIRD):
        session.last = None
        session.say(text)

    session.capture()

    assert desk.current() == [RULE, OTHER, THIRD]


@pytest.mark.parametrize("talk", each_client.args[1][1:])
def test_only_what_follows_a_copied_session_is_read(desk, talk):
    session = talk(desk).say(RULE, "[external_agent_tool_result]", turn="external-import-turn-1")

    assert [text for _, _, text in said(session.say(OTHER).path)] == [OTHER, "Noted."]


@each_client
@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ('{"task_id": "b1", "description": "never skip", "task_type": "local_bash"}', []),
        ('{"task_id": 7} is what the API returns.', ['{"task_id": 7} is what the API returns.']),
        (f"<system-instruction>\nUse the prefix x.\n</system-instruction>\n\n{RULE}", [RULE]),
        (f"{RULE}\n<worktree_reminder>Always rebase.</worktree_reminder>", [RULE]),
    ],
)
def test_a_queues_or_a_wrappers_text_is_not_the_users(desk, talk, sent, kept):
    found = said(talk(desk).say(sent).path)

    assert [text for role, _, text in found if role == "user"] == kept


@each_client
def test_a_time_counts_as_no_later_than_its_capture(desk, talk):
    talk(desk).say("The feed timeout is 10 seconds.", time="2300-01-01T00:00:00Z").capture()
    (at,) = desk.store.db.execute("SELECT at FROM messages WHERE role = 'user'").fetchone()
    assert at <= clock.now()

    desk.remember("The feed timeout is 45 seconds now.")

    assert desk.current() == ["The feed timeout is 45 seconds now."]


@each_client
def test_a_message_names_its_branch(desk, talk):
    assert {message.branch for message in messages(talk(desk).say(RULE).path)} == {"fix/mail"}
