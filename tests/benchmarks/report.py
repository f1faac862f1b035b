"""Shared by the benchmarks: repeats, and the table that they print."""

from statistics import median


def median_of(runs, measure):
    return median(measure() for _ in range(runs))


def show(rows):
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
