"""What is current: statements and people's acts, taken in time order, become memories.

The outcome depends only on the set of inputs, never on the order in which they arrived. So a late
import, a replay and every synced clone agree.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from memlora import kinds

ME = "me"  # stands for all of this user's addresses wherever a `person` is named

FORGET = "forget"
CHOOSE = "choose"
KEEP_BOTH = "keep_both"

_WEIGHTIEST_FIRST = (kinds.REPLACES, kinds.CONFLICTS, kinds.RESTATES)


def moment(at: int, position: int = 0) -> int:
    """Return a time that also orders the facts of one message."""
    return at * 1000 + min(position, 999)


@dataclass(frozen=True, slots=True)
class Statement:
    id: str
    moment: int
    type: str
    text: str
    authority: str
    person: str
    score: float
    corrects: str | None = None
    trust: str = kinds.HEARD
    standing: bool = True
    plain: bool = True
    gathers: bool = False
    is_filed: bool = False  # it is a line of a file in the repository


@dataclass(frozen=True, slots=True)
class Act:
    id: str
    moment: int
    kind: str
    person: str
    target: str
    other: str | None = None


@dataclass(eq=False, slots=True)
class Memory:
    id: str
    wording: Statement
    status: str = kinds.CURRENT
    replaced_by: str | None = None
    disputed_by: str | None = None
    voices: set[str] = field(default_factory=set)
    mentions: int = 0
    last: int = 0
    corrected: int = 0
    touched: int = 0
    voice: Statement | None = None  # who first said the words, if `wording` only repeats them
    standing: bool = False


class Standing:
    """The memories so far. Feed it statements and acts, oldest first."""

    def __init__(self) -> None:
        self.memories: dict[str, Memory] = {}
        self.memory_of: dict[str, Memory] = {}

    def hear(self, new: Statement, links: Iterable[tuple[Statement, str]]) -> None:
        """Take in a statement, with how it bears on older ones."""
        relations = self._relations(new, links)
        corrected = self.memory_of.get(new.corrects or "")
        if corrected and _obeys(corrected, new.person):
            home = corrected
            _correct(home, new)
        elif new.gathers:
            home = self._gathered(new, relations)
        else:
            home = self._home_for(new, relations)
        if home.wording is new:
            home.standing = new.standing or (home.standing and new.trust != kinds.CONFIRMED)
        self.memories[home.id] = self.memory_of[new.id] = home
        home.voices.add(new.person)
        home.mentions += not (home.voice and home.wording is new)
        home.last = home.touched = new.moment
        if home.status == kinds.CURRENT or new.type == kinds.RETRACTION:
            for memory in self._overturned(new, relations):
                # An assistant that restates what a person has since said does not speak alone.
                said = home.wording
                backed = said.moment > memory.wording.moment and _may_retire(said, memory)
                if memory is not home and (backed or _may_retire(new, memory)):
                    _retire(memory, home)
        for memory in (*relations, *self._successors(relations), *filter(None, [corrected])):
            memory.touched = new.moment

    def apply(self, act: Act) -> None:
        target, other = self.memory_of.get(act.target), self.memory_of.get(act.other or "")
        if target is None:
            return
        if act.kind == FORGET:
            if _obeys(target, act.person):
                target.status = kinds.FORGOTTEN
            else:
                target.disputed_by = act.person
        elif other and other is not target:
            _settle(act, target, other)
        elif act.other is None and _obeys(target, act.person):
            target.disputed_by = None
        for memory in filter(None, (target, other)):
            memory.touched = act.moment

    def _relations(
        self, new: Statement, links: Iterable[tuple[Statement, str]]
    ) -> dict[Memory, str]:
        """Reduce verdicts on statements to one for each memory, the oldest memory first."""
        verdicts: dict[Memory, dict[str, str]] = {}
        for older, relation in sorted(links, key=lambda link: (link[0].moment, link[0].id)):
            memory = self.memory_of.get(older.id)
            if memory is None:
                continue
            # Words that a person corrected no longer speak for the memory, but their echo is known.
            if older.moment >= memory.corrected or _is_echo(new, relation):
                verdicts.setdefault(memory, {})[older.id] = relation
        return {memory: _weightiest(found, memory) for memory, found in verdicts.items()}

    def _home_for(self, new: Statement, relations: Mapping[Memory, str]) -> Memory:
        if new.type == kinds.RETRACTION:
            return Memory(new.id, new, kinds.FORGOTTEN)
        restated = [memory for memory, relation in relations.items() if relation == kinds.RESTATES]
        for memory in sorted(restated, key=lambda memory: memory.wording.trust == kinds.CANDIDATE):
            if memory.status == kinds.CURRENT:
                if _says_it_better(new, memory):
                    memory.wording, memory.voice = new, None
                return memory
        changes_something = any(
            relation == kinds.REPLACES and _may_retire(new, memory)
            for memory, relation in relations.items()
        )
        for memory in restated:
            # Only a person, or a real change, brings back what was retired.
            repeated = memory.status == kinds.FORGOTTEN or new.text == memory.wording.text
            is_echo = new.authority == kinds.ASSISTANT and (repeated or not changes_something)
            if is_echo or new.trust == kinds.CANDIDATE:
                return memory
        return Memory(new.id, new)

    def _gathered(self, new: Statement, relations: dict[Memory, str]) -> Memory:
        """Make one memory, in the new words, of all that they restate."""
        home = Memory(new.id, new)
        for memory in [memory for memory, how in relations.items() if how == kinds.RESTATES]:
            if not _obeys(memory, new.person) or memory.wording.is_filed:
                continue
            del self.memories[memory.id], relations[memory]
            home.voices |= memory.voices
            home.mentions += memory.mentions
            self.memory_of |= {said: home for said, its in self.memory_of.items() if its is memory}
            for older in self.memories.values():
                if older.replaced_by == memory.id:
                    older.replaced_by = home.id
        self.memories[home.id] = home
        return home

    def _overturned(self, new: Statement, relations: Mapping[Memory, str]) -> list[Memory]:
        """Return what a statement replaces: going back to A also ends whatever replaced A."""
        direct = [memory for memory, relation in relations.items() if relation == kinds.REPLACES]
        if new.trust == kinds.CANDIDATE:
            return direct
        revived = [memory for memory, relation in relations.items() if relation == kinds.RESTATES]
        return direct + [memory for memory in self._successors(revived) if memory not in revived]

    def _successors(self, memories: Iterable[Memory]) -> list[Memory]:
        return [self.memories[memory.replaced_by] for memory in memories if memory.replaced_by]


def _weightiest(verdicts: Mapping[str, str], memory: Memory) -> str:
    return verdicts.get(memory.wording.id) or min(verdicts.values(), key=_WEIGHTIEST_FIRST.index)


def _is_echo(new: Statement, relation: str) -> bool:
    return new.authority == kinds.ASSISTANT and relation == kinds.RESTATES


def _says_it_better(new: Statement, memory: Memory) -> bool:
    old = memory.wording
    if old.text == kinds.ERASED or (old.trust == kinds.CANDIDATE != new.trust):
        return True
    if new.person != old.person:
        return False
    if old.trust == new.trust == kinds.CONFIRMED:
        return not new.is_filed
    return _merit(new) > _merit(old)


def _merit(said: Statement) -> tuple[int, int, bool, float]:
    ranks = kinds.TRUST_RANK[said.trust], kinds.AUTHORITY_RANK[said.authority]
    return *ranks, said.standing, said.score


def _obeys(memory: Memory, person: str) -> bool:
    """You decide for yourself; a teammate decides only what is theirs and not also yours."""
    return person == ME or (person in memory.voices and ME not in memory.voices)


def _may_retire(new: Statement, memory: Memory) -> bool:
    if memory.status != kinds.CURRENT:
        return False
    if new.person not in memory.voices or not _obeys(memory, new.person):
        return False
    old = memory.wording
    if new.is_filed or old.is_filed:  # A file may be a stranger's, and only its editor changes it.
        return False
    if old.trust == kinds.CONFIRMED != new.trust and not new.plain:
        return False
    if new.authority != kinds.ASSISTANT:
        return True
    accepted_choice = old.authority == kinds.ACCEPTED and old.type == kinds.DECISION
    return old.authority == kinds.ASSISTANT or accepted_choice


def _retire(memory: Memory, by: Memory) -> None:
    if by.wording.type == kinds.RETRACTION:
        memory.status = kinds.FORGOTTEN
    else:
        memory.status, memory.replaced_by = kinds.REPLACED, by.id
        by.standing |= memory.standing and by.wording.trust != kinds.CONFIRMED


def _revive(memory: Memory) -> None:
    memory.status, memory.replaced_by, memory.disputed_by = kinds.CURRENT, None, None


def _correct(memory: Memory, correction: Statement) -> None:
    if correction.text == memory.wording.text:  # It was confirmed, pinned, retyped or restored.
        memory.voice = memory.voice or memory.wording
    else:
        memory.voice, memory.corrected = None, correction.moment
    memory.wording = correction
    _revive(memory)


def _settle(act: Act, kept: Memory, other: Memory) -> None:
    if act.kind == CHOOSE and not _obeys(other, act.person):
        other.disputed_by = act.person
        return
    for memory, rival in ((kept, other), (other, kept)):
        replaced_by_rival = memory.status == kinds.REPLACED and memory.replaced_by == rival.id
        if replaced_by_rival and _obeys(memory, act.person):
            _revive(memory)
    if act.kind == CHOOSE and other.status == kinds.CURRENT:
        _retire(other, kept)
