"""Turns of phrase that tell how a statement stands to earlier ones."""

import re

# For each cue, how its English words begin, and its Chinese and Japanese ones.
_CUES = {
    "change": (
        r"switch|migrat|mov(?:e|ing)|chang|replac|swap|renam|port(?:ed|ing)|upgrad|convert|rewr[io]t"
        r"|rebuil|takes? over",
        "改|换|迁|搬|升级|重写|変更|変え|切り替|移行|乗り換|置き換|移す|直し|直す",
    ),
    "adjust": (
        r"bump|rais|lower|increas|reduc|cut |extend|shorten|doubl|halv|tighten|loosen|widen|shrink"
        r"|make (?:it|that|them)|(?:go(?:es)?|went) (?:up|down|to)|down to|drops? to",
        "提高|提到|缩|延长|放宽|调|降|涨|扩|减|推迟|増や|減ら|延長|短縮|伸ば|上げ|下げ|広げ",
    ),
    "contrast": (
        r"instead|rather than|in (?:its )?place|in favou?r of|→|->",
        "而不|代替|ではなく|代わりに",
    ),
    "now": (
        r"now |going forward|from (?:here|today|this|next)|as of|henceforth",
        "现在|以后|今后|今後|これから|ことにし|になりま",
    ),
    "ended": (
        r"no longer|any ?more|no more|is over |gone |is (?:out|dead) ",
        "不再|不.{1,12}了|もう",
    ),
    "second thought": (
        r"actually|scratch that|on second|my mind|after all|correction|turns out|wait "
        r"|(?:new|of) (?:plan|approach)|never ?mind|forget",
        "算了|还是|やっぱり|やはり",
    ),
    "return": (
        r"back |again |return to|revert|restor|reinstat|undo|revive|(?:as|like) before",
        "[改退换用切]回|回到|重新|恢复|戻|再び|復活",
    ),
    "removal": (
        r"drop|remov|scrap(?:ped|ping)? |ditch|abandon|rip |ripp|kill|stop|retir"
        r"|giv[a-z]+ up|gave up",
        "放弃|弃用|废弃|去掉|删了|やめ|廃止|断念|中止|諦め",
    ),
    "permission": (
        r"(?:allowed|fine|ok|okay|permitted|acceptable|approved|may|can|welcome|optional) "
        r"|free to|fair game|go ahead|whenever|no need",
        "可以|允许|随便|放开|开放|解禁|[てで]も?(?:いい|よい|構|大丈夫)|許可|自由に|ok",
    ),
    "lifting": (
        r"lift|withdraw|relax|waiv|rule|ban |restriction",
        "取消|解除|解禁|撤|规定|限制|ルール",
    ),
    "negation": (
        r"(?:no|not|never|dont|cant|cannot|nothing|nobody|avoid|without|banned|forbidden) "
        r"|off.limits|[a-z]+n't ",
        "不|别|禁止|ない|ません",
    ),
    "obligation": (r"(?:must|always|required?|mandatory|every|has to) ", "必须|一律|必ず"),
    "limitation": (r"(?:only|except|unless|exception) ", "只|除了|のみ|だけ"),
    "addition": (r"(?:also|as well|add(?:ed|s)?|plus|separate) |too (?:[,.]|$)", "也|另外|追加"),
    "continuity": (r"(?:still|stays?|remains?|keeps?|kept|unchanged|untouched) ", "仍|まま"),
    "off": (r"(?:off|disabled?|false) ", "关闭|無効"),
    "on": (r"(?:enabled?|true|(?:is|are|turn|back) on) ", "开启|启用|有効"),
    "question": (r"\?", "？"),
}
CUES = tuple(_CUES)
# A pattern that starts with a plain space is found several times faster than one with `\b`.
_ENGLISH = {name: re.compile(f" (?:{english})").search for name, (english, _) in _CUES.items()}
_CJK = {name: re.compile(cjk).search for name, (_, cjk) in _CUES.items()}
_TOKEN = re.compile(r"[a-z\d_']+|->|[,.?→]", re.ASCII)


def cues_in(text: str) -> frozenset[str]:
    text = text.lower().replace("’", "'")
    spaced = f" {' '.join(_TOKEN.findall(text))} "
    found = [name for name, search in _ENGLISH.items() if search(spaced)]
    if max(text, default="") >= "\u3000":
        found += [name for name, search in _CJK.items() if search(text)]
    return frozenset(found)
