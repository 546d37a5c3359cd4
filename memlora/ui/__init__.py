"""The local web page of `memlora ui`."""
