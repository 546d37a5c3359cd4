import pytest

from memlora import kinds
from memlora.actions import explicit
from memlora.models.encoder import load_encoder
from memlora.models.toolkit import Toolkit
from memlora.retrieval.frame import CLOSING
from memlora.tasks.enrich import enrich_all

TIMEOUT = "Checkout requests time out after 12 seconds."
QUESTION = "What is the checkout timeout?"
OTHERS = [
    "Orders are stored in Postgres.",
    "Invoices are numbered per calendar year.",
    "The staging site sleeps at weekends.",
    "配送半径是 5 公里",
    "Riders may take three parcels on one bicycle.",
]


@pytest.fixture
def ask(say, hook):
    for text in OTHERS:
        say(text)
    return lambda prompt, **more: hook("user-prompt-submit", prompt=prompt, **more).text


@pytest.mark.parametrize(
    ("prompt", "wanted"),
    [
        (QUESTION, TIMEOUT),
        ("raise CHECKOUT_TIMEOUT a little", TIMEOUT),
        ("which database do we use?", OTHERS[0]),
        ("配送范围是多少", OTHERS[3]),
        ("Traceback:\n" + "  at frame 0x7f\n" * 5_000 + QUESTION, TIMEOUT),
    ],
    ids=["question", "identifier", "kind of tool", "Chinese", "after a paste"],
)
def test_a_prompt_brings_back_its_memory_with_who_and_when(say, ask, prompt, wanted):
    say(TIMEOUT)
    text = ask(prompt)

    assert f"{wanted} (decision, user, 2026-05-29, unconfirmed)" in text
    assert OTHERS[1] not in text


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        "thanks, carry on",
        "How do magnets work?",
        "Write me a story about a dragon who sleeps in a volcano",
        f"<task-notification>{QUESTION}</task-notification>",
    ],
)
def test_other_prompts_get_nothing(say, ask, prompt):
    say(TIMEOUT)
    assert ask(prompt) == ""


def test_it_can_be_switched_off(say, ask, configure):
    say(TIMEOUT)
    configure("prompt_recall = false")
    assert ask(QUESTION) == ""


def test_a_question_in_the_old_words_gets_only_the_new_value(say, ask, store):
    old = say("Receipts are printed on thermal paper.")
    say("From now on customers get a link by SMS.", days=1, replaces=old)
    enrich_all(store.db, None, store.transaction)
    text = ask("How are receipts printed?")

    assert "link by SMS" in text
    assert "thermal" not in text


def test_with_the_heads_a_paraphrase_is_enough(say, ask, store, heads, monkeypatch):
    monkeypatch.setenv("MEMLORA_MODELS", str(heads))
    say("Doctors sign each prescription.")
    prompt = "Does a physician approve our medication?"
    assert ask(prompt) == ""

    enrich_all(store.db, load_encoder(heads), store.transaction)
    assert "Doctors sign" in ask(prompt)


def test_a_context_gets_a_memory_once(say, ask):
    say(TIMEOUT)
    assert TIMEOUT in ask(QUESTION)
    assert ask(QUESTION) == ""
    assert TIMEOUT in ask(QUESTION, session="s2")


def test_what_the_block_held_is_not_repeated(say, ask, hook):
    say(TIMEOUT)
    assert TIMEOUT in hook("session-start", source="startup").text
    assert ask(QUESTION) == ""


def test_a_subagents_block_does_not_count_for_its_parent(say, ask, hook):
    say(TIMEOUT)
    assert TIMEOUT in hook("subagent-start", agent_id="helper").text
    assert TIMEOUT in ask(QUESTION)


def test_compaction_resets_the_ledger_and_resuming_does_not(say, ask, hook, configure):
    configure("session_block = false")
    say(TIMEOUT)
    ask(QUESTION)

    hook("session-start", source="resume")
    assert ask(QUESTION) == ""
    hook("session-start", source="compact")
    assert TIMEOUT in ask(QUESTION)


def test_a_corrected_memory_is_shown_again(say, ask, store):
    memory = say(TIMEOUT)
    ask(QUESTION)
    explicit.correct(store, Toolkit(), memory, TIMEOUT.replace("12", "20"))

    assert "20 seconds" in ask(QUESTION)


def test_what_landed_too_late_for_the_block_comes_with_the_first_prompt(say, ask, hook):
    hook("session-start", source="startup")
    say("Never log passwords.", kinds.HARD)

    assert "Never log passwords." in ask("hello")
    assert ask("hello") == ""


def test_many_late_memories_stay_under_the_limit(say, ask, hook, store, configure):
    configure("block_tokens = 1000000")
    hook("session-start", source="startup")
    with store.transaction():
        for number in range(200):
            say(f"第{number}个仓库只发冷链商品")
    text = ask("hello")

    assert 7_000 < len(text.encode()) < 9_000
    assert text.endswith(CLOSING)


def test_a_prompt_gets_at_most_two(say, ask):
    for part in ("cart", "payment", "address", "coupon"):
        say(f"The checkout timeout of the {part} step is 12 seconds.")

    assert ask(QUESTION).count("12 seconds") == 2


def test_recall_does_not_fade_in_a_huge_store(say, ask, monkeypatch):
    monkeypatch.setattr("memlora.retrieval.relevance.count_current", lambda db: 100_000)
    say(TIMEOUT)

    assert TIMEOUT in ask(QUESTION)
