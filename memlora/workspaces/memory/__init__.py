"""The tie between workspaces and a project's memory. No other part of workspaces imports it."""
