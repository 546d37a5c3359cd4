"""From messages to statements. Pure functions."""
