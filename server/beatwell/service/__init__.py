"""A running server: its output, the desk that takes messages, and their upkeep."""
