"""The MCP server, through which an agent asks for memory itself."""
