"""One source file to its definitions and imports, by tree-sitter."""
