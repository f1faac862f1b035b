"""Scores: which notes and cues fall on which ticks. Pure: no clock, no audio."""
