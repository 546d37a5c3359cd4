"""What both tiers promise, whatever their weights."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memlora import kinds
from memlora.conversation import Message
from memlora.models.extractor import guess_type, load_extractor

WORK = ["U: look at the importer", "A: Let me read it.", "A: Now the tests."]
OPTIONS = (
    "A: For background jobs there are two options:\n"
    "1. Use a jobs table in Postgres\n2. Use Celery with RabbitMQ as the broker"
)
ADVICE = "A: I recommend storing session tokens in Redis with a one-hour expiry."


def said(*turns, form="prose"):
    roles = {"U": "user", "A": "assistant"}
    return [
        Message(f"m{at}", "s", roles[turn[0]], turn[3:], at, form if turn is turns[-1] else "prose")
        for at, turn in enumerate(turns)
    ]


def facts(extractor, *turns, form="prose"):
    *history, message = said(*turns, form=form)
    return extractor.extract(message, history)


def texts(extractor, *turns):
    return [fact.text for fact in facts(extractor, *turns)]


@pytest.mark.parametrize("before", [[], WORK])
@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Never use Redis in this project.", kinds.HARD),
        ("always run migrations through alembic", kinds.HARD),
        ("We decided to use Postgres for billing.", kinds.DECISION),
        ("We decided to use Postgres for billing and orders.", kinds.DECISION),
        ("We tried gRPC and it failed because the proxy drops trailers.", kinds.DEAD_END),
    ],
)
def test_a_plain_statement_is_always_caught(extractor, before, text, kind):
    [fact] = facts(extractor, *before, f"U: {text}")
    assert (fact.text, fact.type, fact.authority) == (text, kind, kinds.USER)
    assert guess_type(text) == kind


@pytest.mark.parametrize(
    "turn",
    [
        "U: Should we never use Redis in this project?",
        "U: run the tests and commit",
        "U: never mind, thanks",
        "U: got this\nERROR Never use floats in this project.\n> We decided to use Perl for all.",
        "U: don't forget the changelog",
        "U: If we ever outgrow SQLite we might move to Postgres.",
        "U: should we use Kafka for the events",
        "U: should invoices be stored as JSON instead of XML",
        "U: can you check that the importer uses Postgres for the fares",
        "U: or keep the fares in Postgres",
        "U: forget the docs for now",
        "A: Let me check the failing test.",
        "A: All 42 tests pass.",
        OPTIONS,
        ADVICE,
    ],
)
def test_questions_chores_logs_and_proposals_are_not_facts(extractor, turn):
    assert facts(extractor, *WORK, turn) == []


def test_each_fact_of_a_line_is_its_own(extractor):
    found = texts(extractor, "U: access tokens last 15 min, refresh tokens last 30 days")
    assert found == ["access tokens last 15 min", "refresh tokens last 30 days"]


@pytest.mark.parametrize("text", ["日志里绝对不要记录手机号", "金額は必ず整数で保存してください。"])
def test_chinese_and_japanese_rules_are_caught(extractor, text):
    assert texts(extractor, f"U: {text}") == [text]


@pytest.mark.parametrize("reply", ["option 2", "2", "No, the second one", "celery please"])
def test_a_picked_option_is_kept_with_its_topic(extractor, reply):
    [fact] = facts(extractor, OPTIONS, f"U: {reply}")
    assert fact.text == "For background jobs: Use Celery with RabbitMQ as the broker"
    assert (fact.source, fact.authority) == ("m0", kinds.ACCEPTED)


@pytest.mark.parametrize("reply", ["1", "option 2", "the third one"])
def test_a_picked_chore_yields_nothing(extractor, reply):
    offer = "A: Options:\n1. Commit and push\n2. Run the full test suite first\n3. Open a PR now"
    assert texts(extractor, offer, f"U: {reply}") == []


def test_the_alternative_that_was_turned_down_is_left_out(extractor):
    offer = "A: For thumbnails, we could use Pillow or libvips in a worker."
    assert texts(extractor, offer, "U: the latter") == ["For thumbnails, libvips in a worker."]


def test_a_yes_takes_the_option_that_was_recommended(extractor):
    [text] = texts(extractor, f"{OPTIONS}\n\nI'd go with option 1.", "U: sounds good")
    assert "Postgres" in text


@pytest.mark.parametrize("reply", ["yes", "Go ahead.", "ok, do it", "好的"])
def test_consent_turns_advice_into_a_fact(extractor, reply):
    [fact] = facts(extractor, ADVICE, f"U: {reply}")
    assert (fact.quote, fact.authority) == (ADVICE[3:], kinds.ACCEPTED)


@pytest.mark.parametrize("offer", [ADVICE, OPTIONS])
@pytest.mark.parametrize(
    "reply", ["no", "not option 2", "ok, but not yet", "why redis?", "ok fix the typo", "option 4"]
)
def test_a_refused_or_unanswered_proposal_yields_nothing(extractor, offer, reply):
    assert [fact for fact in facts(extractor, offer, f"U: {reply}") if fact.source == "m0"] == []


@pytest.mark.parametrize(
    "advice",
    [
        "I recommend using Foo for parsing.",
        "I'd suggest switching the scheduler to Temporal, since cron cannot retry.",
        "My recommendation is to keep uploads in S3.",
    ],
)
def test_consent_to_go_ahead_keeps_the_advice_and_not_the_question(extractor, advice):
    offer = f"A: I compared a few. {advice} Shall I go ahead?"
    assert texts(extractor, offer) == []
    assert texts(extractor, offer, "U: Yes, go ahead.") == [advice]


@pytest.mark.parametrize("reply", ["yes", "the jobs are failing", "ok let's open a pull request"])
def test_a_reply_that_picks_nothing_keeps_no_alternative(extractor, reply):
    assert [f for f in facts(extractor, OPTIONS, f"U: {reply}") if f.source == "m0"] == []


def test_a_dead_end_and_what_replaced_it_are_two_facts(extractor):
    report = "A: I tried Bull, but it lost jobs on restart, so I dropped it. The queue is now SQS."
    found = facts(extractor, "U: add a queue", report)
    assert [(fact.type, "SQS" in fact.text) for fact in found] == [
        (kinds.DEAD_END, False),
        (kinds.DECISION, True),
    ]


def test_a_rule_about_those_names_them(extractor):
    rule = "The snapshots in fixtures/ come from customers. Never edit those."
    assert texts(extractor, f"U: {rule}") == [rule]


@pytest.mark.parametrize(
    ("order", "forgotten"),
    [("that's wrong, forget Redis,", ["Redis"]), ("forget what I said,", [])],
)
def test_what_follows_an_order_to_forget_is_still_heard(extractor, order, forgotten):
    found = texts(extractor, f"U: {order} we decided to use Valkey for the cache")
    assert found == [*forgotten, "we decided to use Valkey for the cache"]


@pytest.mark.parametrize(
    ("question", "reply", "memory"),
    [
        ("Do you want me to use Redis for the cache?", "yes", "use Redis for the cache"),
        ("Should I use Vitest or Jest?", "vitest", "use Vitest"),
        ("Which port should the API use?", "8081", "Which port should the API use? 8081"),
        (
            "We could store files in S3 or on disk. I'd go with S3.",
            "ok",
            "We could store files in S3",
        ),
    ],
)
def test_a_brief_reply_is_kept_in_the_words_of_the_question(extractor, question, reply, memory):
    assert texts(extractor, f"A: {question}", f"U: {reply}") == [memory]


@pytest.mark.parametrize(
    ("order", "rule"),
    [
        ("Never use Redis, ok?", "Never use Redis"),
        ("can you always use single quotes?", "always use single quotes"),
    ],
)
def test_a_softened_rule_is_a_rule(extractor, order, rule):
    assert [(f.type, f.text) for f in facts(extractor, f"U: {order}")] == [(kinds.HARD, rule)]


@pytest.mark.parametrize(
    "line",
    ["Use Postgres for billing and MySQL for orders", "no jquery and never use inline styles"],
)
def test_facts_joined_by_and_are_two(extractor, line):
    assert texts(extractor, f"U: {line}") == line.split(" and ")


def test_consent_to_a_chore_yields_nothing(extractor):
    assert facts(extractor, "A: Want me to commit this and push?", "U: yes") == []


def test_a_dialog_answer_is_kept_with_its_question(extractor):
    [fact] = facts(extractor, "U: Which database for orders?\nSQLite (Recommended)", form="answer")
    assert (fact.text, fact.authority) == ("Which database for orders? SQLite", kinds.USER)
    assert facts(extractor, "U: Should I commit now?\nYes", form="answer") == []


def test_an_approved_plan_counts_as_accepted(extractor):
    plan = "U: # Plan\nRead the code first.\nSessions are stored in Redis instead of Postgres."
    found = extractor.everything(*said(plan, form="plan"), [])
    [fact] = [fact for fact in found if "Redis" in fact.text]
    assert (fact.quote, fact.authority) == (plan.splitlines()[-1], kinds.ACCEPTED)


def test_a_report_outranks_the_assistant_only_when_it_was_asked_for(extractor):
    report = "A: The upload limit is now 50 MB."
    [asked] = facts(extractor, "U: raise the upload limit", report)
    [unasked] = facts(extractor, "U: what is the upload limit?", report)
    assert (asked.authority, unasked.authority) == (kinds.ACCEPTED, kinds.ASSISTANT)


def test_a_dead_end_keeps_its_reason(extractor):
    story = "We tried polling and gave up. It drained the battery in a day."
    assert texts(extractor, f"U: {story}") == [story]


def test_what_is_dictated_is_explicit(extractor):
    found = facts(extractor, "U: Remember this: the staging box is slow on Mondays.")
    found += facts(extractor, "U: remember these:\n- port 8123 is taken\n- never touch vendor/")
    assert [(fact.text, fact.authority) for fact in found] == [
        ("the staging box is slow on Mondays.", kinds.EXPLICIT),
        ("port 8123 is taken", kinds.EXPLICIT),
        ("never touch vendor/", kinds.EXPLICIT),
    ]


@pytest.mark.parametrize(
    "order",
    [
        "That's wrong, forget Redis.",
        "forget what I said about Redis",
        "drop the rule about Redis",
        "Please forget the Redis decision, it's no longer true",
        "不对，忘掉 Redis 那条",
    ],
)
def test_an_order_to_forget_is_a_retraction(extractor, order):
    [fact] = facts(extractor, f"U: {order}")
    assert (fact.type, fact.text) == (kinds.RETRACTION, "Redis")


@pytest.mark.parametrize(
    "echo", ["{} [a1b2c3]", "According to the recorded notes: {}", "From project memory:\n- {}"]
)
def test_an_echo_of_injected_notes_is_no_fact(extractor, echo):
    note = "The upload limit is now 50 MB."
    assert texts(extractor, "U: hi", f"A: {note}") == [note]
    assert texts(extractor, "U: hi", f"A: {echo.format(note)}") == []


def test_a_damaged_encoder_falls_back_to_the_lexical_tier(tmp_path):
    for name in ("model.onnx", "tokenizer.json"):
        (tmp_path / name).write_text("damaged")
    turn = "U: access tokens last 15 min"
    assert facts(load_extractor(tmp_path), turn) == facts(load_extractor(None), turn) != []


MARKS = [*"\n|`*:?。\ud800\x00", "yes", "2", " or ", ", ", ". ", "- ", "1. ", "remember this: "]
PHRASES = ["forget it all ", "never use eval ", "I'd use Redis ", "It failed ", "and so on " * 30]
fragments = st.sampled_from(MARKS + PHRASES)
turns = st.tuples(st.sampled_from(["U: ", "A: "]), st.lists(fragments, max_size=10).map("".join))


@settings(max_examples=60)
@given(st.lists(turns.map("".join), min_size=1, max_size=3), st.sampled_from(["prose", "answer"]))
def test_facts_quote_their_source_and_depend_on_nothing_else(extractor, turns, form):
    messages = said(*turns, form=form)
    found = extractor.extract(messages[-1], messages[:-1])
    for fact in found:
        assert fact.quote in {message.id: message.text for message in messages}[fact.source]
        assert 0 < len(fact.text) <= kinds.MAX_MEMORY_CHARS
    facts(extractor, OPTIONS, "U: 1")
    assert extractor.extract(messages[-1], messages[:-1]) == found
