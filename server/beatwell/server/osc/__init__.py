"""The protocol: packets, the command table, and sockets."""
