"""The store's tables. A change to any of them needs a new migration."""

from peewee import (
    SQL,
    AutoField,
    BooleanField,
    CompositeKey,
    FloatField,
    IntegerField,
    Model,
    TextField,
)
from playhouse.sqlite_ext import AutoIncrementField


class Meta(Model):
    key = TextField(primary_key=True)
    value = TextField()

    class Meta:
        table_name = "meta"


class Events(Model):
    """The truth. Rows never change, except that `text` can be erased; `digest` then remains."""

    seq = AutoField()
    id = TextField(unique=True)
    kind = TextField()
    subject = TextField(index=True)
    device = TextField()
    author = TextField()
    clock = IntegerField(index=True)
    at = IntegerField()
    data = TextField()
    text = TextField(null=True)
    digest = TextField(null=True)


class Messages(Model):
    """Evidence: redacted prose, kept because the clients delete old transcripts."""

    seq = AutoField()
    id = TextField(unique=True)
    session = TextField(index=True)
    client = TextField()
    role = TextField()
    form = TextField()
    text = TextField()
    at = IntegerField()
    previous = TextField(null=True)  # the id of the message before it
    prompt = TextField(null=True)  # the id of the user's latest message before it
    branch = TextField(constraints=[SQL("DEFAULT ''")])
    folder = TextField(constraints=[SQL("DEFAULT ''")])


class Edits(Model):
    """Files that the assistant changed in answer to a user's message."""

    prompt = TextField()
    path = TextField(index=True)
    session = TextField()
    at = IntegerField(index=True)

    class Meta:
        primary_key = CompositeKey("prompt", "path")


class Cursors(Model):
    transcript = TextField(primary_key=True)
    path = TextField(index=True)
    position = TextField()  # the reader's cursor, as JSON
    last_message = TextField(null=True)
    skipped = IntegerField()
    cleared = BooleanField()  # `reset` dropped what was read, so `import` starts again


class Roots(Model):
    """Every folder that the project has been seen in, to find its sessions after a move."""

    path = TextField(primary_key=True)


class Jobs(Model):
    id = AutoIncrementField()
    task = TextField()
    argument = TextField()
    priority = IntegerField()
    state = TextField()
    again = BooleanField()  # asked for once more while it ran
    attempt = IntegerField()  # the fence: it only grows
    failures = IntegerField()  # attempts since the last progress
    due = IntegerField()
    updated = IntegerField()  # the heartbeat, while leased
    error = TextField(null=True)

    class Meta:
        indexes = ((("task", "argument"), True), (("state", "priority"), False))


class Statements(Model):
    """One wording of one fact. Statements that restate each other make a memory."""

    seq = AutoField()
    id = TextField(unique=True)
    type = TextField()
    text = TextField()
    key = TextField(null=True, index=True)
    authority = TextField()
    author = TextField()
    said_at = IntegerField()
    position = IntegerField()  # among the facts of one message
    score = FloatField()
    client = TextField()
    session = TextField(index=True)
    source = TextField(index=True)  # a message's id, or "" if it was not said in conversation
    quote_start = IntegerField()
    quote_end = IntegerField()
    corrects = TextField(null=True, index=True)
    trust = TextField()
    standing = BooleanField()
    scope = TextField()
    branch = TextField()
    paths = TextField()  # JSON, as are the next two
    topics = TextField()
    checks = TextField(null=True)
    file = TextField(index=True)
    line = IntegerField()
    loaded_by = TextField()
    plain = BooleanField()
    own = BooleanField()
    gathers = BooleanField()
    pointed = BooleanField()
    setting = TextField()
    memory = TextField(null=True, index=True)


class Links(Model):
    """How a newer statement bears on an older one."""

    newer = TextField()
    older = TextField(index=True)
    relation = TextField()
    author = TextField()

    class Meta:
        primary_key = CompositeKey("newer", "older")


class Acts(Model):
    """What people did to memories, less what they undid."""

    id = TextField(primary_key=True)
    kind = TextField()
    target = TextField(index=True)
    other = TextField(null=True, index=True)
    author = TextField()
    at = IntegerField()


class Memories(Model):
    """Its id is that of its first statement, or of one that gathered others."""

    seq = AutoField()
    id = TextField(unique=True)
    status = TextField()
    replaced_by = TextField(null=True)
    disputed_by = TextField(null=True)  # a teammate who forgot it
    voices = TextField()  # everyone who stated it, as JSON
    mentions = IntegerField()
    last_at = IntegerField()
    corrected = IntegerField()  # the moment of its latest correction, or 0
    touched = IntegerField()  # the latest moment that bore on it
    wording = TextField()  # the statement that gives it its words, type and traits
    voice = TextField()  # the one that first had those words, and gives speaker and date
    sessions = IntegerField()  # in how many the user said it
    promise = FloatField(null=True, index=True)  # its rank in the inbox, while it is there
    type = TextField()
    text = TextField()
    key = TextField(null=True, index=True)
    authority = TextField()
    author = TextField()
    mine = BooleanField()
    client = TextField()
    session = TextField()
    said_at = IntegerField()
    trust = TextField()
    standing = BooleanField()
    scope = TextField()
    branch = TextField()
    paths = TextField()  # JSON, as are the next two
    topics = TextField()
    checks = TextField()
    file = TextField()
    line = IntegerField()
    loaded_by = TextField()


class Doubts(Model):
    """Reasons for which a memory may be false."""

    id = TextField(primary_key=True)
    statement = TextField()
    reason = TextField()
    at = IntegerField()


RECORDS: list[type[Model]] = [Meta, Events, Messages, Edits, Cursors, Roots, Jobs]
PROJECTIONS: list[type[Model]] = [Statements, Links, Acts, Memories, Doubts]
