"""Measurements that depend on time. Run them all with `make bench`, or one as `python -m benchmarks.NAME`."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the `beatwell` command does
