"""Owns all state, and decides what sounds on which frame."""
