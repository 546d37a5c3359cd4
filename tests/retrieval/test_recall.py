import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memlora import kinds
from memlora.actions.trial import ListedRules
from memlora.guard.decision import decide
from memlora.guard.derivation import derive
from memlora.guard.effects import EDIT, Effect
from memlora.guard.shell import shell_effects
from memlora.models.encoder import load_encoder
from memlora.retrieval.memories import recall
from memlora.retrieval.relevance import relevant
from memlora.retrieval.vectors import neighbours_by
from memlora.tasks.enrich import enrich_all

FOUND_BY = {
    "C++": "The engine is written in C++.",
    "C#": "The launcher is written in C#.",
    "rm -rf": "Never run rm -rf on the share.",
    '"strict" AND NOT (': 'Keep "strict" mode on.',
    "rate_limiter": "The rateLimiter allows 40 calls.",
    "地图": "导航用高德地图",
    "缓存": "缓存改用redis集群",
    "CAFÉ": "The café menu is static.",
}
SYNTAX = [
    '"',
    "'",
    "*",
    "^",
    "-",
    "+",
    ":",
    "(",
    ")",
    "{",
    "}",
    "\\",
    "\0",
    "%",
    ".",
    "#",
    " ",
    "`",
]
SYNTAX += [" AND ", " OR ", " NOT ", "NEAR(", "own:", "0never", "C++", "rm -rf", "缓存", "の", "😀"]
SYNTAX += ["never ", "tried ", " only ", " in ", ", ", "不要", " is fine", "touch ", "it "]
SYNTAX += [
    "`…`",
    "`│`",
    "`.`",
    "`&`",
    "a&",
    ".js",
    "`a&&b`",
    "`@`",
    " instead of ",
    "_",
    "`ing`",
    "²",
    "İ",
]
awkward_text = st.lists(st.sampled_from(SYNTAX) | st.text(max_size=4), max_size=12).map("".join)


def texts(store, query, limit=10, neighbours=None):
    return [hit.memory["text"] for hit in recall(store.db, query, limit, neighbours)]


@pytest.fixture
def filled(store, say):
    for text in FOUND_BY.values():
        say(text)
    return store


def test_awkward_queries_find_their_memory(filled):
    assert {query: texts(filled, query)[0] for query in FOUND_BY} == FOUND_BY


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(awkward_text, awkward_text)
def test_no_characters_around_a_word_hide_it(filled, before, after):
    query = f"{before} launcher {after}"

    assert FOUND_BY["C#"] in texts(filled, query)
    assert {memory["text"] for _, memory in relevant([filled.db], query)} <= set(FOUND_BY.values())


@settings(max_examples=300)
@given(awkward_text, st.sampled_from([kinds.HARD, kinds.DEAD_END]))
def test_any_text_can_be_a_rule_and_be_judged(text, kind):
    checks = derive(kind, text, is_a_persons=True)
    rules = ListedRules([{"checks": checks, "paths": []}])
    effects = [
        Effect(EDIT, "/project/a.py", "limit = True", text),
        *shell_effects(text, "/project"),
    ]

    assert all(check["has"] or check["paths"] for check in checks)
    assert all(finding.check in checks for finding in decide(rules, "/project", effects))


def test_similar_decisions_cannot_bury_a_prohibition(store, say):
    rule = "Never put card numbers or other payment details of customers in the cache."
    say(rule, kinds.HARD)
    with store.transaction():
        for number in range(60):
            say(f"The cache holds page p{number}.")

    assert rule in texts(store, "cache", limit=3)


def test_a_replaced_value_is_never_an_answer(store, say):
    say("The cache is Valkey.", days=1, replaces=say("The cache is Redis."))
    enrich_all(store.db, None, store.transaction)

    assert texts(store, "redis") == texts(store, "cache") == ["The cache is Valkey."]


def test_the_heads_find_by_meaning(store, say, heads, monkeypatch):
    monkeypatch.setenv("MEMLORA_MODELS", str(heads))
    say("Doctors sign each prescription.")
    say("The build runs on Fridays.")
    encoder = load_encoder(heads)
    enrich_all(store.db, encoder, store.transaction)

    found = texts(store, "physician approves medication", neighbours=neighbours_by(encoder))
    assert found == ["Doctors sign each prescription."]


def test_the_commands_take_several_words_and_show_the_block(project):
    project.run("remember", "--type", kinds.HARD, "Never run rm -rf on the share.")

    [memory] = project.json("recall", "the", "share", "--explain")
    assert memory["ranks"] == {"words": 1, "prohibitions": 1}
    assert memory["text"] in project.run("recall", "--", "-rf").stdout
    assert project.json("block")["memories"][0]["id"] == memory["id"]
