"""Drive a Beatwell server from Python."""
