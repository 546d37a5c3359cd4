"""Words, sentences, quantities and redaction."""
