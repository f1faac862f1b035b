"""The server's one feed of its state, which the console and controllers follow."""
