"""What a prompt's wording says about it, whatever the memories hold."""

from memlora.text.words import is_cjk

QUESTION, REQUEST, OFF_TOPIC = "question", "request", "off topic"

# Terms of any request, whatever it is about.
_CHATTER = frozenset(
    """add after already always another anything ask back before better big btw but change check
    continu cool didn doesn don done dont else explain far fine first fix get give go going good got
    great hello help hey hi idea im instead isn ive know last like lol long look make many may mean
    might more morning much must need never new next nice no not off one other out over put quick
    really right same say see set shall short someone something sorry still sure take tell thank
    thing think three thx today try two ur use wanna want way well work write ya yeah yep yes
    一下 一个 多少 现在 可以 这个 那个 时候 继续 谢谢 已经 没有 需要 应该 能不 不能 一次 来着
    今天 明天 今日 明日 教え""".split()  # noqa: SIM905
)
# A bigram with one of these, or with hiragana, straddles two words.
_PARTICLES = frozenset("的了是吗呢吧啊么哪啥怎什我你他把和就都也还几")
_EMPTY_CHARACTERS = frozenset("一不个这那有在用要能可以为多少时候上下到给后前来去做何使")

_QUESTION_WORDS = frozenset(
    """any are can could did do does how is may remind shall should what whats when where which who
    whose why will would""".split()  # noqa: SIM905
)
_QUESTION_MARKS = (
    "?", "？", "吗", "什么", "多少", "多久", "多大", "怎么", "如何", "哪", "几", "啥",
    "行不行", "能不能", "要不要", "すか", "ですっけ",
)  # fmt: skip
_QUANTITIES = (
    " how big ", " how long ", " how many ", " how much ", " how often ", " limit ", " max", " min",
    " size ", " version ", " when ", "多少", "多久", "多大", "多长", "几",
    "时候", "何", "いつ", "いくら",
)  # fmt: skip
_OURS = (" we ", " our ", " us ", " here ", " this project ", "我们", "咱们", "うちの")
# A request for general knowledge, or for help with something that is not the project.
_GENERAL_OPENINGS = (
    " define ", " draft ", " explain ", " give me ", " how do i ", " how do you ", " how to ",
    " recommend ", " teach me ", " tell me a ", " translate ", " what is a ", " what is an ",
    " whats a ", " write me ",
)  # fmt: skip
_GENERAL_PHRASES = (
    " difference between ", " in general ", " mean ", " stand for ", " versus ", " vs ",
    "区别", "什么意思", "解释", "帮我写", "翻译", "推荐", "違い", "とは", "意味",
)  # fmt: skip


def form_of(prompt: str) -> str:
    said, spaced = prompt[:300].lower(), _spaced(prompt)
    is_general = spaced.startswith(_GENERAL_OPENINGS) or any(p in spaced for p in _GENERAL_PHRASES)
    if is_general and not is_ours(prompt):
        return OFF_TOPIC
    openings = {word for clause in spaced.split(".") for word in clause.split()[:1]}
    asks = not _QUESTION_WORDS.isdisjoint(openings) or any(m in said for m in _QUESTION_MARKS)
    asks = asks or said.rstrip("。 ").endswith(("は", "か", "呢"))
    return QUESTION if asks or " where " in spaced or " which " in spaced else REQUEST


def is_ours(prompt: str) -> bool:
    return any(mark in _spaced(prompt) for mark in _OURS)


def asks_for_a_number(prompt: str) -> bool:
    return any(mark in _spaced(prompt) for mark in _QUANTITIES)


def characters(text: str) -> set[str]:
    """Return the Han characters, each of which means something even outside its word."""
    return {char for char in text if "\u4e00" <= char <= "\u9fff"} - _PARTICLES - _EMPTY_CHARACTERS


def _spaced(prompt: str) -> str:
    said = prompt[:300].lower().replace("'", "").replace("’", "").replace(",", " ")
    return f" {' '.join(said.replace('?', ' ').split())} ".replace(" please ", " ")


def is_topical(term: str) -> bool:
    if is_cjk(term):
        straddles = any(char in _PARTICLES or "\u3040" <= char < "\u30a0" for char in term)
        return not straddles and term not in _CHATTER
    return len(term) > 1 and term not in _CHATTER
