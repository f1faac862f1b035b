"""Ableton Link. Only `switch` imports aalink, which is under the GPL, and only when Link is turned on."""
