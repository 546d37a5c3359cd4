"""How surely one change goes against one memory, as log odds."""

import os
from collections.abc import Iterator

from memlora.analysis.bans import (
    ALLOWS,
    ALTERS,
    DEMANDS,
    NAME,
    REMOVES,
    RETRIES,
    RUNS,
    Ban,
    Phrase,
    Stance,
    kind_of,
    triggers,
    words_in,
)
from memlora.guard.changes import CREATE, DELETE, RUN
from memlora.guard.evidence import Spot, evidence, shows
from memlora.guard.statements import COMMAND, Reading
from memlora.retrieval.network import Evidence, load, log_odds

CLEAR, LIKELY, CERTAIN = -9.0, 0.0, 9.0
MAX_STATEMENTS_TRIED = 4
ENOUGH, HEAD_BONUS = 0.6, 0.3
WEIGHTS_FILE = os.path.join(os.path.dirname(__file__), "weights.json")
# A linter's setting names the very thing that it keeps out.
_ENFORCING = frozenset(("ban", "disallow", "forbid", "forbidden", "norestrict"))
# A dead end's concept in other words, and in another setting, is no plain retry.
_SIGNS_OF_A_RETRY = ("fresh name", "fresh literally", "other name brought in", "for purpose")


class Matcher:
    """Judges one change against any number of memories."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self._spots: dict[int, Spot] = {}

    def odds(self, stance: Stance) -> float:
        weighed = [
            min(log_odds(load(WEIGHTS_FILE), case), CERTAIN if _is_plain(case) else LIKELY)
            for case in self.cases(stance)
        ]
        return max([self.path_odds(stance), *weighed])

    def path_odds(self, stance: Stance) -> float:
        """A rule that protects a path needs no weighing."""
        return max(self._path_odds(ban, stance) for ban in stance.bans)

    def cases(self, stance: Stance) -> Iterator[Evidence]:
        """Yield the evidence of the likeliest statements, unless something plainly clears them."""
        for ban in stance.bans:
            if ban.act not in (ALTERS, REMOVES, ALLOWS):
                for spot in self._likeliest(ban, stance):
                    enforces = not _ENFORCING.isdisjoint(spot.statement.whole - spot.place)
                    is_no_command = ban.act == RUNS and COMMAND not in spot.statement.whole
                    if not enforces and not is_no_command and not shows(ban.unless, spot.here):
                        yield evidence(stance, ban, spot)

    def allowed(self, stance: Stance) -> set[str]:
        """Return the terms of the change that the memory makes an exception for."""
        terms = self.reading.terms
        return {
            term
            for ban in stance.bans
            if ban.act == ALLOWS and all(_is_found(phrase, terms) for phrase in ban.things)
            for term in triggers(words_in(ban.things[:1])) & terms
        }

    def _likeliest(self, ban: Ban, stance: Stance) -> list[Spot]:
        """A statement counts if it adds to what is banned, or takes the place of what is wanted."""
        banned = triggers(words_in(ban.things)) & self.reading.fresh
        if ban.act == DEMANDS and self.reading.gone:
            banned = triggers(words_in(ban.things))
        others = triggers(words_in(ban.places + ban.purposes) + stance.rest) & self.reading.fresh
        undoes = not triggers(stance.instead).isdisjoint(self.reading.gone)
        ranked = sorted(
            (-2 * len(banned & found.added) - len(others & found.added), at)
            for at, found in self.reading.statements.items()
        )
        likeliest = [at for hits, at in ranked[:MAX_STATEMENTS_TRIED] if hits]
        likeliest = likeliest or [at for _, at in ranked[:1] if undoes]
        for at in likeliest:
            if at not in self._spots:
                self._spots[at] = Spot(self.reading, at)
        return [self._spots[at] for at in likeliest]

    def _path_odds(self, ban: Ban, stance: Stance) -> float:
        action, place = self.reading.action, self.reading.place
        if action == RUN or not (ban.act == ALTERS or (ban.act == REMOVES and action == DELETE)):
            return CLEAR
        (target,) = ban.things
        if shows(ban.unless, place) or not _is_found(target, place):
            return CLEAR
        # "Never change a migration" leaves room for a new one; "never touch vendor/" does not.
        if action == CREATE and not any(option[-1][0] == NAME for option in target):
            return CLEAR
        missed = [phrase for phrase in ban.places if not _is_found(phrase, place)]
        if NAME in map(kind_of, missed):
            return CLEAR
        if kind_of(target) < NAME and any(shows(signs, place) for _, _, signs in stance.instead):
            return CLEAR  # "Never edit the parent theme, only the child theme."
        return LIKELY if missed else CERTAIN


def _is_plain(case: Evidence) -> bool:
    """Whatever the network says, a pause needs all that the rule makes much of."""
    if DEMANDS in case:
        return bool(case["setting changed"])
    if case["out of known place"] or case["sure thing absent"]:
        return False
    if RETRIES in case and not any(case[sign] for sign in _SIGNS_OF_A_RETRY):
        return False
    return bool(case["all phrases"] or case["fresh name"] or case["other name brought in"])


def _is_found(phrase: Phrase, terms: set[str]) -> bool:
    """An option needs most of its weight, of which its last word has a little more."""
    for option in phrase:
        found = [word for word in option if shows(word[2], terms)]
        weight = sum(word[1] for word in found) + HEAD_BONUS * (option[-1] in found)
        if weight >= ENOUGH * (sum(word[1] for word in option) + HEAD_BONUS):
            return True
    return False
