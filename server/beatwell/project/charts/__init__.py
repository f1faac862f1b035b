"""Rhythm games' charts. Each format has one reader, and all of them give a `Chart`."""
