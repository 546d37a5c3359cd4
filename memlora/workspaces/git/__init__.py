"""The git command line, as workspaces use it."""
