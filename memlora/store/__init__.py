"""One SQLite file for each project: evidence, events, and the projections made from them."""
