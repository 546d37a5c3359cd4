"""Path policy, contracts, changesets and the chain, as functions of plain values.

Nothing here runs git, opens a socket or prints.
"""
