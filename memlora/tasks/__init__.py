"""The bodies of the worker's jobs."""
