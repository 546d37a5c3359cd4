"""What a memory stands against and for, as the guard reads it. On the hook path."""

import json

from memlora.text.words import stem

# Tags rules and dead ends. No text yields this term, since `words` splits digits from letters.
PROHIBITION = "0never"
# The kind of a word: part of a name, `order`, a concept that the lexicon spots in code, `lodash`.
PIECE, PLAIN, CONCEPT, NAME = 0, 1, 2, 3
# The weight of a concept that code can hardly hide. Only a name weighs more.
CONSPICUOUS = 0.85
# What a ban is about. The last two ban nothing outright, but are matched in the same way.
WRITES, RUNS, RETRIES, ALTERS, REMOVES = "writes", "runs", "retries", "alters", "removes"
DEMANDS, ALLOWS = "demands", "allows"
# A term joins at most this many words.
LONGEST_TERM = 3
# Ends a term that is only the start or the end of a word: `istio~` in `istioctl`.
PART = "~"

# Its kind; how much it tells, up to 1; and signs that show it, of which the first is literal.
Word = tuple[int, float, list[str]]
Phrase = list[list[Word]]  # options of which any one is enough, each a run of words


class Ban:
    """All of `things` make a breach, in `places` and for `purposes`; a sign in `unless` none."""

    def __init__(
        self,
        act: str,
        things: list[Phrase],
        places: list[Phrase] | None = None,
        purposes: list[Phrase] | None = None,
        unless: list[str] | None = None,
    ) -> None:
        self.act, self.things = act, things
        self.places, self.purposes, self.unless = places or [], purposes or [], unless or []


class Stance:
    """`instead` is what the memory asks for, and `rest` its other words, such as its reasons."""

    def __init__(self, bans: list[Ban], instead: list[Word], rest: list[Word]) -> None:
        self.bans, self.instead, self.rest = bans, instead, rest

    def dumps(self) -> str:
        return json.dumps(vars(self), default=vars, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def loads(cls, text: str) -> "Stance":
        fields = json.loads(text)
        return cls([Ban(**ban) for ban in fields["bans"]], fields["instead"], fields["rest"])


def joined(pieces: list[str]) -> str:
    """Return the one term for a name, however it is cased or split: `WebSockets`, `web_socket`."""
    return "".join(pieces[:-1]) + stem(pieces[-1])


def words_in(phrases: list[Phrase]) -> list[Word]:
    return [word for phrase in phrases for option in phrase for word in option]


def kind_of(phrase: Phrase) -> int:
    return max(kind for option in phrase for kind, _, _ in option)


def triggers(words: list[Word]) -> set[str]:
    """Return terms of which a change must hold one to show any of the words."""
    return {sign.partition("&")[0] for _, _, signs in words for sign in signs}
