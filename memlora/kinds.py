"""The words that the store, the hooks and the JSON output share. Stored values: never rename."""

DECISION = "DECISION"
HARD = "CONSTRAINT_HARD"
SOFT = "CONSTRAINT_SOFT"
DEAD_END = "APPROACH_ABANDONED_DO_NOT_RETRY"
TYPES = (DECISION, HARD, SOFT, DEAD_END)
# "Forget X": a statement that retires others and is never a memory itself.
RETRACTION = "RETRACTION"

ASSISTANT = "assistant"
ACCEPTED = "accepted"
USER = "user"
EXPLICIT = "explicit"
AUTHORITY_RANK = {ASSISTANT: 0, ACCEPTED: 1, USER: 2, EXPLICIT: 3}

CANDIDATE = "candidate"  # also the status of a memory that has no more trust than this
HEARD = "heard"
CONFIRMED = "confirmed"
TRUST_RANK = {CANDIDATE: 0, HEARD: 1, CONFIRMED: 2}

PROJECT, PERSONAL, BRANCH = SCOPES = ("project", "personal", "branch")

CURRENT = "current"
REPLACED = "replaced"
FORGOTTEN = "forgotten"

# How a newer statement bears on an older one.
RESTATES = "restates"
REPLACES = "replaces"
CONFLICTS = "conflicts"
UNRELATED = "unrelated"

MAX_MEMORY_CHARS = 400
# Stands for the words of a purged statement.
ERASED = "[erased]"


def usual_trust(authority: str) -> str:
    return CONFIRMED if authority == EXPLICIT else HEARD
