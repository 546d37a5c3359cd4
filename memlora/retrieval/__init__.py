"""From projections to text: search, the block, prompt recall and the guard."""
