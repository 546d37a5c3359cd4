"""Timelines from templates: many siblings that differ in one word, beside true changes."""

import random

from training.histories import History
from training.tellings import tell

PROJECTS = 100
SCOPES = """billing orders search checkout admin reporting inventory shipping onboarding staging
production mobile analytics payments profiles invoices imports exports webhooks catalog reviews
notifications scheduler gateway audit comments uploads previews partners refunds""".split()  # noqa: SIM905
TOOLS = {
    "database": "Postgres MySQL SQLite MongoDB DynamoDB FoundationDB SurrealDB",
    "cache": "Redis Memcached Valkey Garnet KeyDB",
    "queue": "Kafka RabbitMQ SQS NATS Beanstalkd",
    "framework": "FastAPI Django Flask Sanic Falcon Robyn",
    "format": "JSON YAML Avro Parquet Thrift Capnp",
    "test runner": "Jest Vitest Mocha Ava Tape",
    "client library": "Quill Marten Osprey Tern Wren Juniper Basalt",
}
SETTINGS = {
    "timeout": ("5s", "30 seconds", "45s", "2 minutes", "500 ms"),
    "cache TTL": ("60s", "5 minutes", "1 hour", "24h"),
    "retry limit": ("2", "3", "5", "10"),
    "batch size": ("50", "100", "500", "1000"),
    "pool size": ("4", "10", "25", "64"),
    "port": ("3000", "5433", "8080", "9000"),
    "size limit": ("1 MB", "10MB", "250 MB", "2 GB"),
    "log level": ("debug", "info", "warn"),
    "retention": ("7 days", "30 days", "a year"),
    "region": ("us-east-1", "eu-west-2", "Frankfurt", "Sydney"),
}
DEEDS = (
    "use {}",
    "import {} directly",
    "add {} as a dependency",
    "mock {}",
    "call {} from the UI",
)
THINGS = "lodash pickle eval jQuery moment threads globals reflection Redis Docker macros".split()  # noqa: SIM905

# Each family lists ways to state a fact, to change it, and to go back to the first value.
CHOOSE = (
    (
        "Use {new} for {scope}.",
        "We use {new} for {scope}",
        "{scope} runs on {new}",
        "The {scope} {what} is {new}.",
        "We decided to use {new} for the {scope} service.",
        "{new} is the {what} for {scope}",
        "the {scope} service uses {new}",
        "go with {new} for {scope}",
    ),
    (
        "Switch {scope} to {new}.",
        "Use {new} instead of {old} for {scope}.",
        "{scope} now uses {new}",
        "We moved {scope} from {old} to {new}.",
        "replace {old} with {new} in {scope}",
        "Actually, use {new} for {scope}, not {old}.",
        "Change of plan: {new} for {scope}.",
    ),
    ("Go back to {new} for {scope}.", "{scope} is on {new} again", "revert {scope} to {new}"),
)
SET = (
    (
        "The {scope} {what} is {new}.",
        "{scope} {what}: {new}",
        "Set the {what} for {scope} to {new}.",
        "{what} is {new} in {scope}",
        "Use a {what} of {new} for {scope}.",
        "keep {scope} {what} at {new}",
    ),
    (
        "Change the {scope} {what} to {new}.",
        "The {scope} {what} is now {new} (was {old}).",
        "make the {scope} {what} {new}",
        "{scope} {what} goes from {old} to {new}",
        "the {what} for {scope} should be {new}, not {old}",
    ),
    ("Put the {scope} {what} back to {new}.", "{scope} {what} is {new} again"),
)
FORBID = ("H:Never {}.", "H:Do not {}.", "H:don't {}", "H:You must not {}.", "S:Try not to {}.")
ALLOW = ("You can {} now.", "It is fine to {} from now on.", "I'm lifting the rule: you may {}.",
         "H:Always {}.", "we now {}")  # fmt: skip
GIVE_UP = (
    "X:We tried {old} for {scope} and it failed because it was too slow.",
    "X:{old} didn't work out for {scope}, it kept losing data",
    "X:Dropped {old} for {scope}: too hard to operate.",
    "H:Never use {old} for {scope}.",
    "We no longer use {old} for {scope}.",
    "R:Forget {old} for {scope}.",
    "R:that's wrong, forget what I said about the {scope} {what}",
)


def generate() -> list[History]:
    return [
        tell("generated", f"generated-{seed}", _project(random.Random(seed)))
        for seed in range(PROJECTS)
    ]


def _project(chance: random.Random) -> list[str]:
    scopes = chance.sample(SCOPES, 3)
    if chance.random() < 0.2:
        noun = chance.choice(("service", "module", "tenant", "component"))
        scopes = [f"{noun} {number}" for number in chance.sample(range(1, 500), 3)]
    tool = chance.choice(list(TOOLS))
    lines = [_timeline(CHOOSE, scope, tool, TOOLS[tool].split(), chance) for scope in scopes]
    for setting in chance.sample(list(SETTINGS), 2):
        lines += [_timeline(SET, scope, setting, SETTINGS[setting], chance) for scope in scopes]
    deed = chance.choice(DEEDS)
    for thing in chance.sample(THINGS, 2):
        for scope in scopes[:2] if chance.random() < 0.5 else [""]:
            act = deed.format(thing) + (scope and f" in {scope}")
            rule = " | ".join(chance.sample(FORBID, chance.choice((1, 2))))
            lifted = f" > {chance.choice(ALLOW)}" if chance.random() < 0.5 else ""
            lines.append((rule + lifted).replace("{}", act))
    return lines


def _timeline(family, scope: str, what: str, values, chance: random.Random) -> str:
    state, change, go_back = family
    first, second = chance.sample(values, 2)

    def say(templates, old: str, new: str) -> str:
        chosen = chance.sample(templates, chance.choice((1, 1, 2)))
        return " | ".join(t.format(scope=scope, what=what, old=old, new=new) for t in chosen)

    stages = [say(state, "", first)]
    fate = chance.random()
    if fate < 0.15 and family is CHOOSE:
        stages.append(chance.choice(GIVE_UP).format(scope=scope, what=what, old=first))
    elif fate < 0.65:
        stages.append(say(state + change, first, second))
    if len(stages) > 1 and chance.random() < 0.3:
        stages.append("=1 " + say(state + go_back, second, first))
    return " > ".join(stages)
