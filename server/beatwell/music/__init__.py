"""Which notes fall on which ticks. Pure: no clock, no audio."""
