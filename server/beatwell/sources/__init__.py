"""Turns patches and sound files into clips, and keeps them."""
