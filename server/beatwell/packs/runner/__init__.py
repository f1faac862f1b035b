"""The rhythm runner: generated tracks, terrains with their risers and fills, and fever."""
