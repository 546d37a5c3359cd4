"""The errors that a user can act on."""


class MemloraError(Exception):
    """Shown to the user as one line, which says what to do next."""
