"""Timelines from templates: many siblings that differ in one word, beside true changes."""

import random

from training.histories import History
from training.tellings import Asides, tell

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
ALLOW = (
    "You can {} now.",
    "It is fine to {} from now on.",
    "I'm lifting the rule: you may {}.",
    "H:Always {}.",
    "we now {}",
    "go ahead and {}, I give up",
    "it's ok to {} after all",
)
# They add to a choice or a setting, and replace nothing.
DETAILS = (
    "The {scope} {tool} has a {setting} of {value}.",
    "{tool} {setting} is {value}",
    "The {scope} {what} is configured through an environment variable.",
    "Run {tool} in Docker for local development.",
    "Pin {tool} to version 7.",
    "The {what} for {scope} is documented in the runbook.",
    "{scope} talks to {tool} through one small wrapper",
    "Alert when the {scope} {setting} is exceeded.",
    "Every change to the {scope} {setting} needs a review.",
)
BAN = (
    "H:No {}.",
    "H:no {} in this repo",
    "H:{} is banned",
    "H:no {}, keep it plain",
    "S:Avoid {}.",
)
UNBAN = ("{} is allowed now", "{} is ok from here on", "The ban on {} is lifted.", "fine, use {}",
         "{} is no longer forbidden", "You're free to use {}.", "drop the no {} rule")  # fmt: skip
GIVE_UP = (
    "X:We tried {old} for {scope} and it failed because it was too slow.",
    "X:{old} didn't work out for {scope}, it kept losing data",
    "X:Dropped {old} for {scope}: too hard to operate.",
    "H:Never use {old} for {scope}.",
    "We no longer use {old} for {scope}.",
    "R:Forget {old} for {scope}.",
    "R:that's wrong, forget what I said about the {scope} {what}",
)
CHINESE = {
    "scopes": (
        "订单",
        "支付",
        "用户中心",
        "后台",
        "报表",
        "测试环境",
        "生产环境",
        "小程序",
        "库存",
        "评论",
    ),
    "settings": {
        "超时": ("5秒", "30秒", "2分钟", "800毫秒"),
        "缓存时间": ("1分钟", "10分钟", "2小时", "一天"),
        "重试次数": ("2次", "3次", "五次"),
        "每页条数": ("10", "20", "50"),
        "端口": ("3000", "8080", "9000"),
    },
    "choose": (
        ("{scope}用 {new}", "{scope}这块就用{new}吧", "{scope}采用 {new}。", "{new} 给{scope}用"),
        ("{scope}换成 {new}", "{scope}不用 {old} 了，改用 {new}", "{scope}从 {old} 迁到 {new}"),
        ("{scope}还是换回 {new}", "{scope}重新用 {new}"),
    ),
    "set": (
        ("{scope}的{what}是{new}", "{scope}{what}设为{new}。", "{scope}{what}{new}"),
        (
            "{scope}{what}改成{new}",
            "把{scope}的{what}从{old}调到{new}",
            "{scope}的{what}现在是{new}",
        ),
        ("{scope}{what}改回{new}", "{scope}的{what}恢复成{new}"),
    ),
    "forbid": ("不要用 {}", "禁止使用 {}。", "项目里不许出现{}", "{} 一律不准用"),
    "allow": ("{} 可以用了", "现在允许使用 {}", "不用 {} 那条规定取消", "{} 放开吧，不限制了"),
}
JAPANESE = {
    "scopes": ("注文", "決済", "管理画面", "検索", "本番", "ステージング", "通知", "在庫", "会員"),
    "settings": {
        "タイムアウト": ("5秒", "30秒", "2分"),
        "保存期間": ("7日", "30日", "1年"),
        "リトライ": ("2回", "3回", "5回"),
        "上限": ("10件", "50件", "200件"),
    },
    "choose": (
        ("{scope}は{new}を使います。", "{scope}には{new}を採用", "{scope}は{new}でお願いします。"),
        (
            "{scope}は{new}に変更します。",
            "{scope}は{old}をやめて{new}にする",
            "{scope}を{old}から{new}へ移行",
        ),
        ("{scope}は{new}に戻します。", "やっぱり{scope}は{new}で"),
    ),
    "set": (
        (
            "{scope}の{what}は{new}です。",
            "{scope}の{what}は{new}",
            "{scope}は{what}を{new}にします。",
        ),
        ("{scope}の{what}を{new}に変更してください。", "{scope}の{what}は{old}ではなく{new}に"),
        ("{scope}の{what}は{new}に戻して", "やはり{scope}の{what}は{new}で"),
    ),
    "forbid": ("{}は使わないでください。", "{}は禁止です。", "{}を使ってはいけない"),
    "allow": ("{}を使ってもいいです。", "{}の禁止は解除します。", "今後は{}もOK"),
}


def generate(asides: Asides) -> list[History]:
    english = [_project(random.Random(seed)) for seed in range(PROJECTS)]
    cjk = [_cjk_project(random.Random(seed)) for seed in range(PROJECTS // 2)]
    return [
        tell("generated", f"generated-{at}", lines, at % 2, asides)
        for at, lines in enumerate(english + cjk)
    ]


def _cjk_project(chance: random.Random) -> list[str]:
    language = chance.choice((CHINESE, JAPANESE))
    scopes = chance.sample(language["scopes"], 3)
    tools = TOOLS[chance.choice(list(TOOLS))].split()
    lines = [_timeline(language["choose"], scope, "", tools, chance) for scope in scopes]
    for setting, values in chance.sample(list(language["settings"].items()), 2):
        lines += [_timeline(language["set"], scope, setting, values, chance) for scope in scopes]
    for thing in chance.sample(THINGS, 3):
        lifted = f" > {chance.choice(language['allow'])}" if chance.random() < 0.5 else ""
        lines.append(f"H:{chance.choice(language['forbid'])}{lifted}".replace("{}", thing))
    return lines


def _project(chance: random.Random) -> list[str]:
    scopes = chance.sample(SCOPES, 3)
    if chance.random() < 0.2:
        noun = chance.choice(("service", "module", "tenant", "component"))
        scopes = [f"{noun} {number}" for number in chance.sample(range(1, 500), 3)]
    tool = chance.choice(list(TOOLS))
    lines = [_timeline(CHOOSE, scope, tool, TOOLS[tool].split(), chance) for scope in scopes]
    settings = chance.sample(list(SETTINGS), 2)
    for setting in settings:
        lines += [_timeline(SET, scope, setting, SETTINGS[setting], chance) for scope in scopes]
    for detail in chance.sample(DETAILS, 3):
        setting, place = chance.choice(list(SETTINGS)), chance.randrange(len(scopes))
        first_words = lines[place].split(" > ")[0]
        chosen = next(name for name in TOOLS[tool].split() if name in first_words)
        words = {"scope": scopes[place], "what": tool, "tool": chosen, "setting": setting}
        if "{value}" not in detail or setting not in settings:
            lines.append(detail.format(**words, value=chance.choice(SETTINGS[setting])))
    deed = chance.choice(DEEDS)
    things = chance.sample(THINGS, 4)
    for thing in things[2:]:
        lifted = f" > {chance.choice(UNBAN)}" if chance.random() < 0.6 else ""
        lines.append((chance.choice(BAN) + lifted).replace("{}", thing))
    for thing in things[:2]:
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
