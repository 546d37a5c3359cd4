"""What replaces what, in both tiers, through the real store."""

import itertools

import pytest

from memlora import kinds

BACKGROUND = (
    "Invoices are numbered per calendar year.",
    "The docs are built on every merge.",
    "Avatars are cropped to a square.",
)
CHANGES = [
    ("The upload timeout is 30 seconds.", "Bump the upload timeout to 2 minutes."),
    ("Use Redis for the cache.", "Use Valkey for the cache instead of Redis."),
    ("We use Redis for caching.", "Use Valkey instead of Redis."),
    ("We use Postgres for billing.", "Switch billing to MySQL."),
    ("Use npm as the package manager.", "We use pnpm now."),
    ("The API listens on port 8000.", "The API listens on port 9000."),
    ("Table names are plural.", "Table names are singular."),
    ("Indent with tabs.", "Indent with four spaces."),
    ("Late fees are 20 cents a day.", "Late fees go up to $2 a day."),
    ("The default branch is master.", "The default branch is main."),
    ("The region is eu-west-1.", "The region is eu-west-2."),
    ("We deploy to Heroku.", "We deploy to Render now."),
    ("The log level is debug.", "Set the log level to warning."),
    ("缓存用 Redis。", "缓存改用 Memcached。"),
    ("上传超时是30秒", "上传超时改成两分钟"),
    ("データベースはMySQLを使います。", "データベースはPostgreSQLに変更します。"),
    ("画像の上限は5MBです。", "画像の上限を20MBに変更してください。"),
]
PARAPHRASES = [
    ("Login sessions expire after 30 minutes.", "Keep people signed in for 8 hours from now on."),
    ("Background jobs run on Celery.", "We moved the task queue to Dramatiq."),
    ("Pictures can be at most 5 MB.", "Raise the photo size limit to 20 MB."),
]
SIBLINGS = [
    ("We use Postgres for billing.", "We use Postgres for orders."),
    ("Use Postgres for billing.", "Use MySQL for orders."),
    ("Jest is the test runner for the website.", "Mocha is the test runner for the importer."),
    ("The upload timeout is 30 seconds.", "The download timeout is 2 minutes."),
    ("The staging port is 8080.", "The production port is 443."),
    ("Access tokens expire after 15 minutes.", "Refresh tokens expire after 30 days."),
    ("Shard 1 lives in Frankfurt.", "Shard 2 lives in Dublin."),
    ("pool_a holds 10 connections", "pool_b holds 40 connections"),
    ("The buyer fee is 5%.", "The seller fee is 10%."),
    ("ENABLE_CACHE=false", "Set ENABLE_METRICS=true"),
    ("Never import the ORM in shop/cart.py.", "Keep admin/cart.py read-only."),
    ("Never edit src/api/client.ts by hand.", "You can edit src/api/server.ts by hand."),
    ("Never log passwords.", "Never log email addresses."),
    ("Use Redis for the cache.", "The Redis cache has a TTL of 5 minutes."),
    ("Never use eval in the parser.", "Use pickle in the test fixtures."),
    ("订单服务用 MySQL。", "报表服务用 ClickHouse。"),
    ("上传超时是30秒", "下载超时是60秒"),
    ("本番のポートは443です。", "開発のポートは3000です。"),
]
RESTATEMENTS = [
    ("Use Postgres for billing.", "use postgres for billing"),
    ("The upload timeout is half an hour.", "The upload timeout is 30 minutes."),
    ("We use pnpm as the package manager.", "The package manager is pnpm."),
    ("Titles are limited to 80 characters.", "titles are limited to 80 chars"),
    ("缓存用 Redis。", "缓存使用 Redis"),
]
LIFTED = [
    ("Never use lodash.", "Lodash is allowed now."),
    ("No raw SQL in the handlers.", "the reports got too complex, so raw SQL is fine now"),
    ("Do not deploy on Fridays.", "You can deploy on Fridays from now on."),
    ("不要用 lodash", "lodash 现在可以用了"),
    ("jQueryは使わないでください。", "jQueryを使ってもいいです。"),
]


@pytest.mark.parametrize(("old", "new"), CHANGES)
def test_a_change_replaces_the_old_value_and_nothing_else(talk, old, new):
    talk.sessions(old, *BACKGROUND, new)
    assert talk.current() == {new, *BACKGROUND}


def test_paraphrases_are_replaced_or_else_put_up_for_review(talk):
    olds, news = zip(*PARAPHRASES, strict=True)
    talk.sessions(*olds, *BACKGROUND, *news)
    assert talk.current() >= {*news, *BACKGROUND}
    left = [set(pair) for pair in PARAPHRASES if pair[0] in talk.current()]
    assert len(left) <= 1
    assert all(pair in talk.under_review() for pair in left)


@pytest.mark.parametrize(("old", "new"), CHANGES)
def test_remember_replaces_too(talk, old, new):
    talk.remember(old, new)
    assert talk.current() == {new}


@pytest.mark.parametrize("pair", SIBLINGS)
def test_siblings_stay(talk, pair):
    talk.sessions(*pair)
    assert talk.current() == set(pair)


def test_a_change_picks_its_own_sibling(talk):
    others = ("We use Postgres for orders.", "We use Postgres for analytics.")
    talk.sessions(others[0], "We use Postgres for billing.", others[1])
    talk.sessions("Move billing from Postgres to MySQL.")
    assert talk.current() == {*others, "Move billing from Postgres to MySQL."}


def test_a_change_ends_every_wording_of_the_old_amount_but_not_a_sibling_with_it(talk):
    sibling, change = "The download timeout is 30 seconds.", "Change the upload timeout to 90s."
    talk.remember("Uploads to the bucket time out after 30 seconds.", sibling)
    talk.remember("The upload timeout is 30s.", change)
    assert talk.current() == {sibling, change}


@pytest.mark.parametrize(("first", "again"), RESTATEMENTS)
def test_a_restatement_joins_the_first_wording(talk, first, again):
    talk.sessions(first, again)
    assert talk.current() == {first}


@pytest.mark.parametrize(
    "story",
    [
        ("Use Redis for the cache.", "Use Memcached for the cache.", "Use Redis for the cache."),
        ("The page size is 20.", "Make the page size 50.", "Put the page size back to 20."),
        ("心跳间隔15秒", "心跳间隔改成40秒", "心跳间隔改回15秒"),
    ],
)
def test_going_back_ends_the_value_between(talk, story):
    talk.sessions(*story)
    assert talk.current() == {story[-1]}


@pytest.mark.parametrize(("rule", "lifting"), LIFTED)
def test_a_lifted_rule_goes(talk, rule, lifting):
    talk.user(rule, "Never commit secrets.", kind=kinds.HARD)
    talk.sessions(lifting)
    assert talk.current() == {lifting, "Never commit secrets."}


@pytest.mark.parametrize(
    "rules",
    [
        ("Never import the ORM in shop/cart.py.", "Keep shop/cart.py read-only."),
        ("Never push to main.", "Always run the tests before pushing to main."),
    ],
)
def test_another_rule_on_the_same_subject_does_not_lift_a_ban(talk, rules):
    for rule in rules:
        talk.user(rule, kind=kinds.HARD)
    assert talk.current() == set(rules)


def test_a_dead_end_leaves_its_rival_alone(talk):
    texts = ("Use Redis for the cache.", "We tried Memcached for the cache and it failed.")
    talk.user(texts[0])
    talk.user(texts[1], kind=kinds.DEAD_END)
    assert talk.current() == set(texts)


def test_a_dead_end_ends_the_choice_and_can_be_revived(talk):
    dead_end = "We dropped Bun for the build because it crashed on CI."
    talk.sessions("Use Bun for the build.")
    talk.user(dead_end, kind=kinds.DEAD_END)
    assert talk.current() == {dead_end}
    talk.sessions("Bun is fixed, so use Bun for the build again.")
    assert talk.current() == {"Bun is fixed, so use Bun for the build again."}


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_the_order_of_import_does_not_matter(talk, order):
    sessions = [
        ("The retry limit is 3.", "We use Kafka for the event queue."),
        ("Raise the retry limit to 5.", "Thumbnails are 200 pixels wide."),
        ("The retry limit is 8 now.", "Switch the event queue to NATS."),
    ]
    for day in order:
        talk.next_session(day)
        talk.user(*sessions[day])
    assert talk.current() == {*sessions[2], sessions[1][1]}


def test_the_index_finds_a_fact_from_long_ago(talk):
    talk.sessions("The webhook timeout is 10 seconds.")
    notes = [f"Tenant {number} is billed in arrears." for number in range(60)]
    talk.remember(*notes, "Change the webhook timeout to 45 seconds.")
    assert talk.current() == {*notes, "Change the webhook timeout to 45 seconds."}


def test_the_assistant_alone_never_retires_a_users_rule(talk):
    talk.user("Never use lodash.", kind=kinds.HARD)
    talk.next_session()
    talk.assistant("Lodash is allowed now.")
    assert talk.under_review() == [{"Never use lodash.", "Lodash is allowed now."}]
    assert "Never use lodash." in talk.current()


def test_the_assistant_can_spell_out_what_the_user_changed(talk):
    talk.sessions("The attachment limit is 10 MB.", "just allow 25 MB")
    talk.assistant("The attachment limit is now 25 MB.")
    assert talk.current() == {"just allow 25 MB"}


def test_the_assistant_does_not_bring_back_a_replaced_value(talk):
    talk.sessions("The page size is 20.", "Make the page size 50.")
    talk.assistant("The page size is 20.")
    assert talk.current() == {"Make the page size 50."}


@pytest.mark.parametrize(
    ("fact", "words"),
    [
        ("Use Redis for the cache.", "the Redis cache decision"),
        ("We go with Redis.", "the Redis cache decision"),
        ("The upload timeout is 30 seconds.", "what I said about the upload timeout"),
        ("缓存用 Redis。", "Redis 缓存那个决定"),
    ],
)
def test_a_retraction_retires_what_it_names(talk, fact, words):
    others = ("The download timeout is 5 minutes.", *BACKGROUND)
    talk.sessions(fact, *others)
    talk.user(words, kind=kinds.RETRACTION)
    assert talk.current() == set(others)


def test_a_vague_retraction_retires_nothing(talk):
    talk.sessions(*BACKGROUND)
    talk.user("that thing", kind=kinds.RETRACTION)
    assert talk.current() == set(BACKGROUND)


def test_an_unsure_pair_is_kept_for_review(talk):
    pair = ("Use Auth0 for sign-in.", "Switch to Keycloak for authentication.")
    talk.sessions(*pair)
    assert talk.under_review() == [set(pair)]
    assert talk.current() == set(pair)


def test_items_under_one_heading_stay_apart(talk):
    heading = "How the nightly timetable export now behaves for every operator: "
    items = [heading + "cancelled sailings are left out", heading + "files are gzipped on upload"]
    talk.assistant(*items)
    assert talk.current() == set(items)


def test_a_statement_that_says_far_more_is_not_hidden_behind_a_short_one(talk):
    order = "Cache the timetable."
    report = (
        "The timetable cache is keyed by route and service day, holds parsed sailings as msgpack, "
        "and is emptied whenever the operator's feed publishes a new revision header."
    )
    talk.user(order)
    talk.assistant(report)
    assert talk.current() == {order, report}


def test_one_tool_for_two_ends_makes_two_memories(talk):
    both = (
        "we're using Postgres for billing",
        "For the queue: pg-boss, which needs no new service",
    )
    talk.sessions(*both)
    assert talk.current() == set(both)


def test_forgetting_a_name_spares_what_only_resembles_it(talk):
    talk.sessions("we're using Postgres for billing")
    talk.user("pg-boss", kind=kinds.RETRACTION)
    assert talk.current() == {"we're using Postgres for billing"}


def test_saying_instead_settles_a_close_call(talk):
    talk.sessions("We'll deploy on Fly.io", "Let's deploy on Render instead.")
    assert talk.current() == {"Let's deploy on Render instead."}
