"""The code map: definitions, imports and their ranking."""
