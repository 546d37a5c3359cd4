"""Memories leaving and entering a store: by git, or by a file."""
