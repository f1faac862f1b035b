"""The command table: typed arguments, and one handler for each command."""
