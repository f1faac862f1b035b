"""Files of a performance: cue sheets and journals, recordings, event logs and plots."""
