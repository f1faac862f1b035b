/* All that differs between systems and processors. */
#ifndef BEATWELL_PLATFORM_H
#define BEATWELL_PLATFORM_H

#include <stddef.h>
#include <stdint.h>

/* On the clock of Python's time.perf_counter. */
double now_seconds(void);
void sleep_seconds(double seconds);
/* For the calling thread, on Linux. It does nothing where the system does not allow it. */
void ask_for_realtime_priority(void);

/* Denormal numbers are slow, and a decaying filter sinks into them. Returns the mode to go back to. */
uint64_t flush_denormals(void);
void restore_float_mode(uint64_t mode);

/* Builder. Zeros, aligned to a cache line, whose pages are already in memory. */
void *resident_alloc(size_t bytes);
void resident_free(void *memory);

#endif
