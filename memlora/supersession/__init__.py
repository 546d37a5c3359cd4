"""What restates or replaces what, and so what is current. Pure functions."""
