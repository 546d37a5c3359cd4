"""Reads a memory once, when it is stored, so that hooks need only compare terms."""
