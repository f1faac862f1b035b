version: 2

# The tracks need no YAML: each folder under songs/ that holds a chart is one.
server:
  grades_ms: {perfect: 30, good: 70, ok: 120}
