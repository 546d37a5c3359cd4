"""Search over past conversation."""
