"""What an agent may do unasked. None of it can plant a rule, so it needs no approval."""

from memlora import kinds
from memlora.actions import drafts, explicit, linking
from memlora.actions.drafts import Draft
from memlora.extraction import cues, wording
from memlora.extraction.facts import Fact
from memlora.extraction.pasted import foreign_spans, is_within, own_words
from memlora.models.extractor import guess_type
from memlora.models.toolkit import Toolkit
from memlora.store import events, evidence, reading, statements
from memlora.store.database import Store
from memlora.store.sessions import forgotten_sessions
from memlora.text.split import split

# An agent that stops to take a note is right more often than the classifier.
NOTED_SCORE = 5.0
MESSAGES_SEARCHED = 50


def note(store: Store, toolkit: Toolkit, text: str, quote: str) -> tuple[str, str | None]:
    """Return the candidate's statement, and the quote's if the user did type that sentence."""
    own = explicit.new_draft(store, explicit.clean(text), {}, "mcp")
    own.authority, own.trust, own.score = kinds.ASSISTANT, kinds.CANDIDATE, NOTED_SCORE
    own.standing = own.plain = False
    quoted = _typed(store, quote) if quote.strip() else None
    found = [quoted, own] if quoted else [own]
    linking.link(store.db, toolkit, found)
    with store.transaction():
        for draft in found:
            drafts.record(store, draft)
    return own.id, quoted.id if quoted else None


def flag(store: Store, reference: str, reason: str) -> str:
    with store.transaction():
        memory = reading.find_memory(store.db, reference)
        at = explicit.after(store, memory["id"])
        store.record(events.FLAGGED, memory["wording"], text=explicit.clean(reason), at=at)
    return str(memory["id"])


def _typed(store: Store, quote: str) -> Draft | None:
    wanted, forgotten = _bare(quote), forgotten_sessions(store.db)
    for row in evidence.latest_typed(store.db, MESSAGES_SEARCHED):
        message = evidence.to_message(row)
        if message.session in forgotten or wanted not in _bare(message.text):
            continue
        foreign = foreign_spans(message.text)
        for sentence in split(own_words(message.text)):
            said = sentence.text
            if (
                _bare(said) == wanted
                and not is_within(sentence.end - 1, foreign)
                and not cues.asks(said)
            ):
                text = wording.tidy(said)
                fact = Fact(
                    guess_type(text), text, message.id, said, kinds.USER, NOTED_SCORE, standing=True
                )
                known = statements.find(store.db, events.statement_id(message.id, said))
                draft = drafts.draft_of(
                    fact, known["position"] if known else 0, message, message, row["client"]
                )
                if known and known["trust"] != kinds.CANDIDATE:
                    draft = Draft.from_row(known)
                draft.pointed = draft.standing = True
                return draft
    return None


def _bare(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".!。！")
