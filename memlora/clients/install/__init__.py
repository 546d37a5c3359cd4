"""What `init` adds to the clients' settings, and `uninstall` takes away."""
