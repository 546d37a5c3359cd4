"""Job bodies, and the one path by which anything is written to the store."""
