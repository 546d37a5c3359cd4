"""What a person or an agent asks for: the one path by which memories are written."""
