"""From a rule to its checks, from a call to its text, and one `decide`."""
