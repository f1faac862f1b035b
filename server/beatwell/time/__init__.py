"""Beats, frames and seconds. No pyo, no sockets."""
