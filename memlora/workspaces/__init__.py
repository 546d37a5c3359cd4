"""Path-scoped views whose changesets enter a sealed git ledger."""
