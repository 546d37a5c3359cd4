"""What a rule bans, where, and with what exceptions."""

from memlora.analysis.bans import (
    ALTERS,
    CONCEPT,
    CONSPICUOUS,
    DEMANDS,
    NAME,
    PIECE,
    PLAIN,
    REMOVES,
    RUNS,
    WRITES,
    Ban,
    Phrase,
    kind_of,
    words_in,
)
from memlora.analysis.clauses import clauses
from memlora.analysis.lexicon import key, lexicon, sign
from memlora.analysis.phrases import is_name, phrases, tokens, word
from memlora.analysis.prohibitions import Prohibition, cue, may_prohibit, prohibition
from memlora.text.words import stem, words

_ONLY_WITHIN = cue(r"\bonly (?:\w+ ){0,3}?(?:in|inside|from|under|within|via|through|thru)\b")
_ONLY_THEY = cue(r"^only (.+?) (?:may|can|should|is allowed to|gets to)\b(.+)")
_ONLY_FOR = cue(r"\b(?:for|in) (\S+)(?: \S+)? only\b")
# "Hooks import only X, and never Y": the second half is about hooks too.
_AGENT = cue(r"(?:the |our |a )?(?!we|i )(\w+) \w+ only ")
_DEMAND = cue(
    r"\b(?:always|only|must|all|every(?:thing)?|use|is|are|ha(?:s|ve) to|needs?|stays?|keep"
    r"|go(?:es)?|lives?|instead|through|via|inject|return)\b"
    r"|一律|必须|只|统一|全部|都|用|必ず|のみ|統一"
)
_LIFTED = cue(
    r"\b(?:allowed|fine|ok|okay|permitted|exempt|lifted)\b|可以|随便|允许|構いません|解禁"
)
_PREDICATE = cue(
    r" (?:is|are|must|should|always|ha(?:s|ve) to|needs?|stays?|go|goes|gets?|lives?|comes?)\b"
    r"|一律|必须|统一|全部|只能|都|は"
)
_PLACE = cue(r"\b(?:in|inside|within|under|from|on|against|into|across)\b")
_CJK_PLACE = cue(r"^(.{1,30}?)(?:里|当?中|上(?![传线限])|の中で|内で)")
_PURPOSE = cue(r" (?:for|that|which|who|once|when|if|after|until|even|while|to(?= \w+ for))\b")
_ALTERING = cue(
    r"\b(?:touch|edit|modif[yi]|chang|alter|rewrit|overwrit|hand-edit|mess with|patch|regenerat"
    r"|writ\w+ to(?= \S*/| it)|reformat|updat)\w*(?: by hand)?"
    r"|修改|手改|改动|改|(?<![手自])动(?!态)|碰|編集|変更|触ら|書き換え"
)
_PASSIVE = cue(r" ?(?:ever )?(?:be |get )?\w+ed\b")
_FILE = cue(r"/|\.\w|\b(?:file|folder|director|migration|generated)|生成|目录|文件|ファイル")
_REMOVING = cue(r"\b(?:delet|remov|renam|mov)(?:e|ed|ing)\b|删除?|削除")
_RUNNING = cue(r"\b(?:run|execute|force.push|push to)\b|运行|执行|跑|実行")
_POINTS_BACK = cue(
    r"\b(?:them|those|these|they|there|it)\W*(?:$|to\b|in\b|on\b|must|should)|任何文件|里面|它"
)
_SAFEGUARD = cue(
    r"\b(?:mask|hash|encrypt|redact|sanitiz|escap|anonymiz)(?:e|ed|er|ing)?\b"
    r"|打码|脱敏|加密|マスク|暗号化"
)
_BARE = cue(r"\b(?:plain ?text|in full|unmasked|in the clear)\b|明文|完整|平文")


def rule_bans(text: str) -> tuple[list[Ban], list[str]]:
    """Return the bans, and the clauses that say what is wanted."""
    parts = clauses(text)
    denials = {clause: found for clause in parts if (found := prohibition(clause))}
    others = [clause for clause in parts if clause not in denials and not _LIFTED.search(clause)]
    demands = [_split(clause) for clause in others if _DEMAND.search(clause) or not denials]
    topic = next(filter(None, (phrases(subject)[-1:] for subject, _ in demands)), list[Phrase]())
    bans = []
    for clause, denial in denials.items():
        earlier = parts[: parts.index(clause)]
        if earlier and (_POINTS_BACK.search(clause) or _lacks_a_path(denial)):
            meant = _antecedent(earlier)
            folder = "folder" if _FILE.search(" ".join(earlier)) else ""
            denial = denial._replace(subject=f"{meant} {folder} to {denial.subject}")
            demands = [demand for demand in demands if meant not in demand[0]]
        elif earlier and not denial.subject.strip() and (agent := _AGENT.match(earlier[-1])):
            denial = denial._replace(subject=f"in {agent[1]}")
        bans += _bans(denial, topic)
    for subject, predicate in demands:
        bans += _implied_bans(f"{subject} {predicate}", parts, topic)
        if subject or not denials:
            bans.append(Ban(DEMANDS, phrases(subject)[-2:]))
    wanted = " ".join(others)
    safeguards = _signs([*_SAFEGUARD.findall(wanted), "mask" if _BARE.search(text) else ""])
    # `uv pip install` is no use of pip.
    safeguards += [sign(token) for token in tokens(wanted) if _is_chosen_tool(token)]
    safeguards += _signs(_ONLY_FOR.findall(wanted))
    for ban in bans:
        own = {shown for _, _, signs in words_in(ban.things + ban.places) for shown in signs}
        ban.unless = [shown for shown in ban.unless + safeguards if shown not in own]
    exceptions = [denial.exception for denial in denials.values()]
    return bans, [predicate for _, predicate in demands] + exceptions


def may_ban(text: str) -> bool:
    """A quick look, which spares most decisions the full reading."""
    rivals = (key(token) in lexicon().rules_out for token in tokens(text))
    return may_prohibit(text) or bool(_ONLY_WITHIN.search(text)) or any(rivals)


def _split(demand: str) -> tuple[str, str]:
    """Return what a clause is about and what it asks: "money" and "is integer cents"."""
    found = _PREDICATE.search(demand)
    return (demand[: found.start()], demand[found.start() :]) if found else ("", demand)


def _alters(denial: Prohibition) -> bool:
    """The verb opens the action; in Japanese it closes what comes before the negation."""
    action = denial.action.strip()
    found = _ALTERING.search(action or denial.subject[-8:]) or _ALTERING.search(denial.subject[-4:])
    return bool(found and not (action and phrases(action[: found.start()])))


def _lacks_a_path(denial: Prohibition) -> bool:
    return _alters(denial) and not phrases(_ALTERING.sub(" ", f"{denial.subject} {denial.action}"))


def _is_chosen_tool(token: str) -> bool:
    return token.lower() in lexicon().tools and key(token) in lexicon().rules_out


def _antecedent(earlier: list[str]) -> str:
    """Return what "them" stands for: a name that came before, or else the first noun."""
    said = [token for clause in earlier for token in tokens(clause) if phrases(token)]
    return next(filter(is_name, said), said[0] if said else "")


def _bans(denial: Prohibition, topic: list[Phrase]) -> list[Ban]:
    action, purpose = [*_PURPOSE.split(denial.action, maxsplit=1), ""][:2]
    whole, unless = f"{denial.subject} to {action}", _signs([denial.exception])
    bans = []
    if _alters(denial):
        # "Tests never touch the network" and "invoices never change" are not about files.
        if _FILE.search(whole) or not phrases(denial.subject) or action.strip() == "touch":
            bans = _path_bans(ALTERS, _ALTERING.sub(" to ", whole), unless)
        if _FILE.search(whole):
            return bans
    elif _REMOVING.search(whole):
        bans = _path_bans(REMOVES, _REMOVING.sub(" to ", whole), unless)
    subject, subject_place = _place_apart(denial.subject)
    action, place = _place_apart(action)
    things = phrases(subject)[-2:] + _verb_apart(action)
    places = [*map(_sure_to_show, phrases(subject_place)[-1:]), *phrases(place)]
    if [*map(kind_of, things)] == [CONCEPT] and _PASSIVE.match(action) and words(subject):
        # "Fields are never removed": the verb is banned only for the subject, however vague.
        things += [] if phrases(subject) else [[[(PLAIN, 0.5, [stem(words(subject)[-1])])]]]
    purposes = phrases(purpose)
    if not things and places and topic:  # "Secrets live in the vault, never in the repo."
        things = topic
    elif not things:
        things, places, purposes = (places, [], purposes) if places else (purposes, [], [])
    if len(things) == 1 and not places and topic != things:
        places = topic
    act = RUNS if _RUNNING.search(whole) else WRITES
    return [*bans, Ban(act, things, places, purposes, unless)] if things else bans


def _sure_to_show(place: Phrase) -> Phrase:
    """A place that a rule opens with is its point, so it must be found."""
    return [[(kind, max(weight, CONSPICUOUS), signs) for kind, weight, signs in o] for o in place]


def _place_apart(text: str) -> tuple[str, str]:
    if found := _CJK_PLACE.search(text):
        return text[found.end() :], found[1]
    thing, place = [*_PLACE.split(text, maxsplit=1), ""][:2]
    return thing, place


def _path_bans(act: str, text: str, unless: list[str]) -> list[Ban]:
    found = [[o for o in phrase if kind_of([o]) != PIECE] for phrase in phrases(text)]
    if not found:
        return []
    target = max(found, key=lambda phrase: kind_of(phrase) == NAME)
    return [Ban(act, [target], [phrase for phrase in found if phrase is not target], [], unless)]


def _verb_apart(action: str) -> list[Phrase]:
    """In "log card numbers" the verb is a phrase of its own, which the object cannot stand for."""
    found = [token for token in tokens(action) if token.lower() not in ("ever", "be", "get", "to")]
    size = 3 if found[1:2] in (["or"], ["and"]) else 1
    if found and is_name(found[0]):
        size = 0
    elif found[:1] == ["install"]:
        found[0] = "use"
    return phrases(" ".join(found[:size])) + phrases(" ".join(found[size:]))


def _implied_bans(clause: str, parts: list[str], topic: list[Phrase]) -> list[Ban]:
    """Return what "only in X" and "always X" rule out."""
    if found := _ONLY_THEY.search(clause.strip()):
        return _confined(found[2], found[1])
    bans = []
    if found := _ONLY_WITHIN.search(clause):
        bans += _confined(clause[: found.start()], clause[found.end() :])
    about = [phrase for phrase in topic if words_in([phrase])[-1][1] == CONSPICUOUS]
    said = {key(token) for part in parts for token in tokens(part)}
    for token in tokens(clause):
        rivals = [name for name in lexicon().rules_out.get(key(token), ()) if key(name) not in said]
        if banned := [[meant] for name in rivals if (meant := word(name))]:
            bans.append(Ban(WRITES, [banned], phrases("money") if rivals == ["float"] else about))
    return bans


def _confined(thing: str, place: str) -> list[Ban]:
    found = phrases(thing)
    return [Ban(WRITES, found, unless=_signs([place]))] if found else []


def _signs(texts: list[str]) -> list[str]:
    """Return signs of the texts' words, but not of the pieces of their names."""
    found = (word(token) for text in texts for token in tokens(text) if phrases(token))
    return [shown for meant in found if meant for shown in meant[2]]
