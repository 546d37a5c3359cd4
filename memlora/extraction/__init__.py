"""Pure functions from messages to facts, and from facts to what is current."""
