"""The trained classifiers, the encoder under them, and their weights."""
