"""The authority session: a background process that holds the key and runs whole operations."""
