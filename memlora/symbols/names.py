"""Telling identifiers from ordinary words. Hooks import this."""


def is_compound(name: str) -> bool:
    """Whether it is written like `retry_policy` or `RetryPolicy`, as no word of prose is."""
    core = name.strip("_")
    return "_" in core or (core[1:] != core[1:].lower() and not core.isupper())
