"""A ban: the terms that, found together in a change, break a rule or retry a dead end."""

import json

from memlora.words import stem

# Tags rules and dead ends. No text yields this term, since `words` splits digits from letters.
PROHIBITION = "0never"
# How much a word tells: `order`, a concept that the lexicon can spot in code, or `lodash`.
PLAIN, CONCEPT, NAME = 1, 2, 3
# What is banned, where it is not simply writing the thing.
ALTERS, REMOVES, RUNS, RETRIES = "alters", "removes", "runs", "retries"
# The opposite of a ban, which is matched in the same way.
ALLOWS = "allows"
# A term joins at most this many words.
LONGEST_TERM = 3

Word = tuple[int, list[str]]  # its rank, and signs of which any one shows it
Phrase = list[list[Word]]  # options of which any one is enough, each a run of words


class Ban:
    """All of `phrases` make a breach, `scope` makes it surer, and any sign in `unless` lifts it."""

    def __init__(
        self, phrases: list[Phrase], scope: list[Phrase], unless: list[str], act: str = ""
    ) -> None:
        self.phrases, self.scope, self.unless, self.act = phrases, scope, unless, act

    def triggers(self) -> set[str]:
        return set().union(*map(triggers, self.phrases))

    def dumps(self) -> str:
        return json.dumps(vars(self), ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def loads(cls, text: str) -> "Ban":
        return cls(**json.loads(text))


def joined(pieces: list[str]) -> str:
    """Return the one term for a name, however it is cased or split: `WebSockets`, `web_socket`."""
    return "".join(pieces[:-1]) + stem(pieces[-1])


def rank_of(phrase: Phrase) -> int:
    return max(rank for option in phrase for rank, _ in option)


def triggers(phrase: Phrase) -> set[str]:
    """Return terms of which a change must hold one to show the phrase."""
    return {sign.partition("&")[0] for option in phrase for _, signs in option for sign in signs}
