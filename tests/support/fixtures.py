"""Fixtures that run memlora as users and clients do."""
