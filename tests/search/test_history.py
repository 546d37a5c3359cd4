import itertools
from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memlora import kinds
from memlora.actions import drafts, explicit
from memlora.actions.drafts import Draft
from memlora.conversation import Message
from memlora.errors import MemloraError
from memlora.models.encoder import load_encoder
from memlora.models.toolkit import Toolkit
from memlora.retrieval.history.search import MAX_QUERY_CHARS, Filters, History
from memlora.store import events, evidence


@pytest.fixture
def say(store):
    """Store one session, whose speakers take turns; return its messages."""
    numbers = itertools.count()

    def add(*texts, day="2026-03-05", client="claude"):
        session, noon = f"s{next(numbers)}", datetime.fromisoformat(f"{day}T12:00").timestamp()
        said = [
            Message(
                f"{session}m{n}", session, ("user", "assistant")[n % 2], text, int(noon + n) * 1000
            )
            for n, text in enumerate(texts)
        ]
        with store.transaction():
            for message in said:
                evidence.add_message(store.db, message, client, [])
        return said

    return add


@pytest.fixture
def search(store):
    def run(query, sessions=False, encoder=None, **filters):
        try:
            return History(store.db, Filters(**filters), lambda: encoder).search(
                query, 10, sessions
            )
        finally:
            store.db.rollback()

    return run


def texts(hits):
    return [hit.message["text"] for hit in hits]


def state(store, message, replaces=None):
    draft = Draft(
        events.statement_id(message.id, ""),
        kinds.DECISION,
        message.text,
        kinds.USER,
        message.at,
        "claude",
    )
    draft.session, draft.source = message.session, message.id
    draft.links = [(draft.id, replaces, kinds.REPLACES)] if replaces else []
    with store.transaction():
        drafts.record(store, draft)
    return draft.id


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("C++", "We port it to C++ soon", "We port it to [C++] soon"),
        ("rm -rf", "Never run rm -rf here", "Never run [rm] -[rf] here"),
        ("AND", "this AND that", "this [AND] that"),
        ('"unclosed (quote', "an unclosed quote", "an [unclosed] [quote]"),
        ("->", "write a -> b", "write a [->] b"),
        ("🚀", "ship it 🚀", "ship it [🚀]"),
        ("地图", "改用高德地图了", "改用高德[地图]了"),
        ("图", "改用高德地图了", "改用高德地[图]了"),
        ("高德地图", "改用高德地图了", "改用[高德地图]了"),
        ("redis", "缓存改用redis集群", "缓存改用[redis]集群"),
        ("캐시", "캐시를 지웠다", "[캐시]를 지웠다"),
        ("кэш", "Очистили КЭШ", "Очистили [КЭШ]"),
        ("rate_limiter", "the rateLimiter broke", "the [rateLimiter] broke"),
        ("github", "push to GitHub", "push to [GitHub]"),
        ("GitHub", "push to github", "push to [github]"),
        ("choose caches", "We chose caching", "We [chose] [caching]"),
        ("config", "the configuration moved", "the [configuration] moved"),
        ("3.11", "needs Python 3.11", "needs Python [3.11]"),
    ],
)
def test_any_query_finds_and_marks_its_words(say, search, query, text, marked):
    say("Plain C is fine", text, "Nothing else")

    assert [hit.snippet.marked("[{}]".format) for hit in search(query)] == [marked]


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck), database=None)
@given(st.text(st.characters(codec="utf-8") | st.sampled_from("\"'*^:(){}-+ NEAR"), max_size=30))
def test_no_text_breaks_the_index_or_a_query(say, search, text):
    say(text)

    for hit in search(text):
        assert all(0 <= a < b <= len(hit.snippet.text) for a, b in hit.snippet.matches)


def test_empty_store_and_blank_query_find_nothing(say, search):
    assert search("redis") == []
    say("redis")
    assert search("  ") == search("kafka") == []


def test_overlong_query_is_refused(search):
    with pytest.raises(MemloraError, match="Shorten"):
        search("x" * (MAX_QUERY_CHARS + 1))


def test_an_answer_is_found_by_the_words_of_its_question(say, search):
    say("Which broker for the billing events?", "Kafka, for its events log")
    say("Is the calendar done?", "Yes, with its events list", day="2026-03-06")

    assert texts(search("billing broker events", role="assistant"))[0].startswith("Kafka")


@pytest.mark.parametrize("query", ["retry_budget", '"retry budget"', "retry budget"])
def test_words_that_stand_together_rank_first(say, search, query):
    say("Raise our retry budget before we ship anything more today")
    say("Raise our budget before we ship anything more, then retry", day="2026-03-06")

    assert "retry budget" in texts(search(query))[0]


def test_a_date_in_the_query_outweighs_recency(say, search):
    for day in ("2026-01-10", "2026-02-10", "2026-03-10"):
        say("The deploy failed", day=day)

    assert search("deploy")[0].message["session"] == "s2"
    assert search("why did the deploy fail in January?")[0].message["session"] == "s0"


@pytest.mark.parametrize("query", ["redis", "=>"])
def test_filters_and_one_hit_a_session(say, search, query):
    say("redis => a", "redis => b", day="2026-01-10")
    say("redis => c", "redis => d", day="2026-02-10", client="codex")

    def found(**options):
        return "".join(sorted(text[-1] for text in texts(search(query, **options))))

    assert found(client="codex") == found(since="2026-02-10") == "cd"
    assert found(until="2026-01-10") == found(until="2026-01") == "ab"
    assert found(role="assistant") == found(role="assistant", sessions=True) == "bd"
    assert len(found(sessions=True)) == 2


def test_snippet_is_the_passage_with_most_of_the_query(say, search):
    filler = "Some words of no interest. " * 40
    say(f"A cache. {filler}The cache eviction is random. {filler}")

    (hit,) = search("cache eviction")

    assert "The [cache] [eviction] is random." in hit.snippet.marked("[{}]".format)
    assert hit.snippet.text[0] == hit.snippet.text[-1] == "…"
    assert len(hit.snippet.text) < 300


def test_retired_statements_are_marked_with_what_holds_now(store, say, search):
    said = say("Queue on Redis", "Queue on Kafka", "Queue on NATS")
    latest = state(store, said[2], replaces=state(store, said[1], replaces=state(store, said[0])))

    def marks(query):
        return [(each.status, each.now) for each in search(query)[0].retired]

    assert (marks("redis"), marks("nats")) == ([("replaced", "Queue on NATS")], [])
    explicit.correct(store, Toolkit(), latest, "Queue on SQS")
    assert marks("nats") == [("corrected", "Queue on SQS")]
    explicit.forget([store], latest)
    assert (marks("redis"), marks("nats")) == ([("replaced", None)], [("forgotten", None)])


@pytest.mark.parametrize("query", ["redis", "=>"])
def test_forgotten_session_is_hidden_until_that_is_undone(store, say, search, query):
    say("redis => yes")
    with store.transaction():
        forgetting = store.record(events.SESSION_FORGOTTEN, "s0")
    assert search(query) == []

    with store.transaction():
        store.record(events.UNDONE, forgetting.id)
    assert texts(search(query)) == ["redis => yes"]


def test_replay_gives_the_same_hits(store, say, search):
    say("Which cache?", "Redis as the cache")
    say("Drop the cache")
    before = [hit.as_json() for hit in search("redis cache")]

    store.rebuild()

    assert [hit.as_json() for hit in search("redis cache")] == before != []


def test_encoder_prefers_the_message_that_means_the_same(say, search, heads):
    say("Users sign in with a password and a one-time code")
    say("Users like purple", day="2026-03-06")
    query = "how do users authenticate at login"

    assert "purple" in texts(search(query))[0]
    assert "password" in texts(search(query, encoder=load_encoder(heads)))[0]
