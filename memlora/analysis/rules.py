"""What a hard rule bans, where, and with what exceptions."""

import re

from memlora.analysis.bans import (
    ALTERS,
    NAME,
    PLAIN,
    REMOVES,
    RUNS,
    Ban,
    Phrase,
    rank_of,
)
from memlora.analysis.clauses import clauses
from memlora.analysis.lexicon import key, lexicon, sign
from memlora.analysis.phrases import is_name, phrases, tokens, word


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_NEGATION = _cue(
    r"\b(?:under no circumstances|never|no (?:more|longer)|no ?one|nobody|nothing|none of|we.?re not \w+ing"
    r"|(?:do|does|must|should|shall|may|can|will|is|are) ?not(?! (?:allowed|permitted|ok)\W*$)"
    r"|(?:do|does|must|should|ca|wo)n'?t|avoid|stop|(?:forbidden|illegal|not allowed) to"
    r"|(?:hands|stay) (?:off|out of|away from)|no|zero)\b(?![-_./])"
    r"|不[能准许得要可允用会]|禁止|严禁|禁用|(?<![特区分级类识告性])别|勿|不(?=[存写进放传打改动碰删])"
)
_VERDICT = _cue(
    r"\b(?:is|are|stays?|remains?|'s|'re) (?:\w+ )?(?:banned|forbidden|prohibited|illegal|a bug"
    r"|not (?:allowed|permitted|acceptable|ok|an option)|a no(?:pe|-go|-no| go)?\b|out\b(?! of)"
    r"|(off[ -]limits|read[ -]only|frozen|immutable|untouchable))|\bha(?:s|ve) no (?:place|business)"
    r"|は?(?:厳禁|禁止(?=です|と|$)|不可|(?<![A-Za-z])(?-i:NG)\b|ダメ|だめ)|ないで|ないこと|ない$|ません|てはいけ|てはなら"
)
_KEEP_OUT = _cue(r"\b(?:keep|leave|stays?) (.*?)\b(?:out of|away from|(alone|untouched))")
_EXCEPTION = _cue(
    r"\b(?:unless|except|without|other than|apart from|(?<!any )(?<!an )(?<!to )outside)\b"
)
_CJK_EXCEPTION = _cue(r"除了?(.{1,30}?)[以之]?外|([^はをがで]{1,30})以外")
_CONTRAST = _cue(r"^not\b|\b(?:instead of|rather than)\b")
_ONLY_WITHIN = _cue(r"\bonly (?:\w+ ){0,3}?(?:in|inside|from|under|within|via|through|thru)\b")
_ONLY_THEY = _cue(r"^only (.+?) (?:may|can|should|is allowed to|gets to)\b(.+)")
_DEMAND = _cue(
    r"\b(?:always|only|must|all|every|use|is|are)\b|一律|必须|只|统一|全部|必ず|のみ|統一"
)
_LIFTED = _cue(
    r"\b(?:allowed|fine|ok|okay|permitted|exempt|lifted)\b|可以|随便|允许|構いません|解禁"
)
_SUBJECT = _cue(r"^(.+?)(?: (?:is|are|must|should|always|stays?|go|goes|gets?)\b|一律|必须|统一|全部|都|は)|\bfor (.+)")
_QUALIFIER = _cue(r" (?:that|which|who|once|when|if|after|until|even|while)\b.*")
_LEAD_IN = _cue(r".*\b(?:that|says?|said|rule|please|we|you|i|it is|it's)\b")
_ALTERING = _cue(
    r"\b(?:touch|edit|modif[yi]|chang|alter|rewrit|overwrit|hand-edit|mess with|patch|writ\w+ to(?= \S*/)"
    r"|reformat|updat)\w*(?: by hand)?|修改|手改|改动|[改动碰]|編集|変更|触ら|書き換え"
)
_REMOVING = _cue(r"\b(?:delet|remov|renam|mov)(?:e|ed|ing)\b|删除?|削除")
_RUNNING = _cue(
    r"\b(?:run|execute|git|npm|pip|rm|terraform|kubectl|docker) (?=[\w`./-])| --\w|运行|执行|跑|実行"
)
_EVERYWHERE = _cue(
    r"\b(?:anywhere in (?:the|this|our)|in (?:this|our)) \w+$|\bat all\b|\bby hand\b"
)
_POINTS_BACK = _cue(
    r"\b(?:them|those|these|they|there|it)\W*(?:$|to\b|in\b|must|should)|任何文件|里面|它"
)
_SAFEGUARD = _cue(
    r"\b(?:mask|hash|encrypt|redact|sanitiz|escap|anonymiz)(?:e|ed|er|ing)?\b|打码|脱敏|加密|マスク|暗号化"
)
_ANY_TYPE = _cue(r"`any`|\bany(?= *$| in\b)")
_BARE = _cue(r"\b(?:plain ?text|in full|unmasked|in the clear)\b|明文|完整|平文")


def rule_bans(text: str) -> list[Ban]:
    parts = [_EVERYWHERE.sub(" ", clause) for clause in clauses(text)]
    prohibitions = {clause: found for clause in parts if (found := _prohibition(clause))}
    demands = [clause for clause in parts if clause not in prohibitions]
    bans = []
    for clause, (subject, action, exception) in prohibitions.items():
        earlier = parts[: parts.index(clause)]
        if earlier and _POINTS_BACK.search(clause):
            subject = f"{_antecedent(earlier)} to {subject}"
        bans += _bans(subject, action, exception, next(filter(None, map(_topic, demands)), []))
    for clause in demands:
        if _DEMAND.search(clause) or not prohibitions:
            bans += _implied_bans(clause, parts)
    safeguards = _signs(_SAFEGUARD.findall(" ".join(demands)) + ["mask"] * bool(_BARE.search(text)))
    # `uv pip install` is no use of pip.
    safeguards += [sign(token) for token in tokens(" ".join(demands)) if _is_chosen_tool(token)]
    for ban in bans:
        own = {shown for phrase in ban.phrases + ban.scope for shown in _signs_of(phrase)}
        ban.unless = [shown for shown in ban.unless + safeguards if shown not in own]
    return bans


def _is_chosen_tool(token: str) -> bool:
    return token.lower() in lexicon().tools and key(token) in lexicon().rules_out


def _antecedent(earlier: list[str]) -> str:
    """Return what "them" stands for: a name that came before, or else the first noun."""
    said = [token for clause in earlier for token in tokens(clause) if phrases(token)]
    return next(filter(is_name, said), said[0] if said else "")


def _prohibition(clause: str) -> tuple[str, str, str] | None:
    """Return a clause's subject, what is denied of it, and its exception."""
    clause, exception = [*_EXCEPTION.split(clause, maxsplit=1), ""][:2]
    if aside := _CJK_EXCEPTION.search(clause):
        clause, exception = clause.replace(aside[0], " "), aside[1] or aside[2]
    if found := _KEEP_OUT.search(clause):
        action = "touch" if found[2] else clause[found.end() :]
        return f"{clause[: found.start()]} {found[1]}", action, exception
    if found := _VERDICT.search(clause):
        return clause[: found.start()], "touch" if found[1] else clause[found.end() :], exception
    if found := _NEGATION.search(clause):
        action = _ANY_TYPE.sub("any type", clause[found.end() :])
        if found[0].lower().startswith(("hands", "stay")):
            action = f"touch {action}"
        elif found[0].lower() in ("no", "zero"):
            action = f"use {action}"
        return _LEAD_IN.sub("", clause[: found.start()]), action, exception
    if found := _CONTRAST.search(clause):
        return "", f"use {clause[found.end() :]}", exception
    return None


def _bans(subject: str, action: str, exception: str, topic: list[Phrase]) -> list[Ban]:
    action = _QUALIFIER.sub("", action)
    whole, unless = f"{subject} to {action}", _signs([exception])
    if _ALTERING.search(action) or (not action.strip() and _ALTERING.search(subject[-8:])):
        return _path_bans(_ALTERING.sub(" ", whole), unless, ALTERS)
    bans = _path_bans(_REMOVING.sub(" ", whole), unless, REMOVES) if _REMOVING.search(whole) else []
    found = phrases(subject)[-4:] + _verb_apart(action)
    if _RUNNING.search(whole):
        return [*bans, Ban(_word_by_word(found), [], unless, RUNS)] if found else bans
    if len(found) == 1 and rank_of(found[0]) < NAME:
        found += topic[:1]
    firm = [phrase for at, phrase in enumerate(found) if at < 2 or rank_of(phrase) > PLAIN]
    scope = [phrase for phrase in found if phrase not in firm]
    return [*bans, Ban(firm, scope, unless)] if firm else bans


def _path_bans(text: str, unless: list[str], act: str) -> list[Ban]:
    found = phrases(text)
    if not found:
        return []
    target = max(found, key=lambda phrase: rank_of(phrase) == NAME)
    return [Ban([target], [phrase for phrase in found if phrase is not target], unless, act)]


def _word_by_word(found: list[Phrase]) -> list[Phrase]:
    """A command needs all of its words: `npm test` is not most of `npm install`."""
    split = (
        [[[meant]] for meant in phrase[0]] if len(phrase) == 1 else [phrase] for phrase in found
    )
    return [phrase for phrases_of_one in split for phrase in phrases_of_one]


def _verb_apart(action: str) -> list[Phrase]:
    """In "log card numbers" the verb is a phrase of its own, which the object cannot stand for."""
    found = [token for token in tokens(action) if token.lower() not in ("ever", "be", "get", "to")]
    size = 3 if found[1:2] in (["or"], ["and"]) else 1
    if found[:1] == ["install"]:
        found[0] = "use"
    return phrases(" ".join(found[:size])) + phrases(" ".join(found[size:]))


def _implied_bans(clause: str, parts: list[str]) -> list[Ban]:
    """Return what "only in X" and "always X" rule out."""
    if _LIFTED.search(clause):
        return []
    if found := _ONLY_THEY.search(clause):
        return _confined(found[2], found[1])
    bans = []
    if found := _ONLY_WITHIN.search(clause):
        bans += _confined(clause[: found.start()], clause[found.end() :])
    said = {key(token) for part in parts for token in tokens(part)}
    for token in tokens(clause):
        rivals = [name for name in lexicon().rules_out.get(key(token), ()) if key(name) not in said]
        if banned := [[meant] for name in rivals if (meant := word(name))]:
            about = [[[money]]] if rivals == ["float"] and (money := word("money")) else []
            bans.append(Ban([banned, *about], [], []))
    return bans


def _confined(thing: str, place: str) -> list[Ban]:
    found = phrases(thing)
    return [Ban(found, [], _signs([place]))] if NAME in map(rank_of, found) else []


def _topic(clause: str) -> list[Phrase]:
    """Return what a clause is about: "money" in "money is integer cents"."""
    found = _SUBJECT.search(clause)
    return phrases(_LEAD_IN.sub("", found[1] or found[2]))[-1:] if found else []


def _signs(texts: list[str]) -> list[str]:
    return [shown for text in texts for phrase in phrases(text) for shown in _signs_of(phrase)]


def _signs_of(phrase: Phrase) -> list[str]:
    return [shown for option in phrase for _, signs in option for shown in signs]
