"""Claude Code and Codex: their transcripts and their settings."""
