"""A lasting memory of a project for Claude Code and Codex.

The public interface is the command line, the hooks and the MCP tools; every module is private.
"""
