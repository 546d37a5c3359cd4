"""The background process, one for each project."""
