"""Judges a tool call against the bans that `analysis` found. On the hook path."""
