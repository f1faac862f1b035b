"""The sound design of a sonar cave: what the hunters and walls that a game reports sound like."""
