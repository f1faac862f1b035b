"""A running server: its output, the dispatcher that takes messages, and their upkeep."""
