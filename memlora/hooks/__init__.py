"""What the clients run. Everything here imports only the standard library, and little of it."""
