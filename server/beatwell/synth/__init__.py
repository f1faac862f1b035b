"""Turns patches into clips, and keeps them."""
