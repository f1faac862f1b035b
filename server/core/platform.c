#include "platform.h"

#include "core.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { CACHE_LINE = 64 };

#ifdef _WIN32

#include <malloc.h>
#include <windows.h>

double now_seconds(void) {
    LARGE_INTEGER count;
    LARGE_INTEGER per_second;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&per_second);
    return (double)count.QuadPart / (double)per_second.QuadPart;
}

void sleep_seconds(double seconds) { Sleep((DWORD)(seconds * 1000) + 1); }
static void *aligned(size_t bytes) { return _aligned_malloc(bytes, CACHE_LINE); }
void resident_free(void *memory) { _aligned_free(memory); }

#else

double now_seconds(void) {
    struct timespec now;
#ifdef __APPLE__
    clock_gettime(CLOCK_UPTIME_RAW, &now);
#else
    clock_gettime(CLOCK_MONOTONIC, &now);
#endif
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void sleep_seconds(double seconds) {
    const time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}

static void *aligned(size_t bytes) {
    void *memory = NULL;
    return posix_memalign(&memory, CACHE_LINE, bytes) ? NULL : memory;
}

void resident_free(void *memory) { free(memory); }

#endif

#ifdef __linux__

#include <sched.h>

/* Above ordinary threads, and no higher than PulseAudio's own. */
enum { REALTIME_PRIORITY = 5 };

void ask_for_realtime_priority(void) {
    /* On Linux, 0 names the calling thread. A user's limit may allow only a lower priority. */
    for (int priority = REALTIME_PRIORITY; priority > 0 && sched_getscheduler(0) == SCHED_OTHER; priority--) {
        sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){.sched_priority = priority});
    }
}

#else

void ask_for_realtime_priority(void) {}

#endif

void *resident_alloc(size_t bytes) {
    void *memory = aligned(bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

#ifdef __x86_64__

#include <cpuid.h>
#include <xmmintrin.h>

enum { FLUSH_RESULTS = 0x8000, FLUSH_INPUTS = 0x40, WIDE_REGISTERS_SAVED = 6 };

uint64_t flush_denormals(void) {
    const unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | FLUSH_RESULTS | FLUSH_INPUTS);
    return mode;
}

void restore_float_mode(uint64_t mode) { _mm_setcsr((unsigned)mode); }

int bw_has_wide_vectors(void) {
    unsigned a = 0;
    unsigned b = 0;
    unsigned c = 0;
    unsigned d = 0;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE)) {
        return 0;
    }
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return (a & WIDE_REGISTERS_SAVED) == WIDE_REGISTERS_SAVED && __get_cpuid_count(7, 0, &a, &b, &c, &d) &&
           (b & bit_AVX2);
}

#elif defined(__aarch64__)

enum { FLUSH_TO_ZERO = 1 << 24 };

uint64_t flush_denormals(void) {
    uint64_t mode = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    restore_float_mode(mode | FLUSH_TO_ZERO);
    return mode;
}

void restore_float_mode(uint64_t mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
int bw_has_wide_vectors(void) { return 0; }

#else
#error "The core is written for x86-64 and arm64."
#endif
