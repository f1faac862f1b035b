"""The built-in games. A pack uses only what any game could."""
