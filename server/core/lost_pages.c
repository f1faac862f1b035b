#include "lost_pages.h"

#ifdef _WIN32

void guard_regions(const Regions *regions) { (void)regions; }
void unguard_regions(const Regions *regions) { (void)regions; }

#else

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_CORES = 256 };

static const Regions *guarded[MOST_CORES];
static struct sigaction earlier_action;
static uintptr_t page_bytes;

/* Maps zeros from the page of an address to the end of the file's region that holds it, if one does. */
static bool silence_from(const Regions *regions, char *address) {
    for (int number = 1; number < BW_REGIONS; number++) {
        const BwRegion *region = LOAD_ACQUIRE(&regions->all[number]);
        const uintptr_t start = region ? (uintptr_t)region->samples : 0;
        const uintptr_t end = region ? (uintptr_t)(region->samples + region->count) : 0;
        if (start <= (uintptr_t)address && (uintptr_t)address < end) {
            char *page = address - (uintptr_t)address % page_bytes;
            return mmap(page, end - (uintptr_t)page, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANON, -1, 0) ==
                   page;
        }
    }
    return false;
}

static void on_bus_error(int number, siginfo_t *info, void *context) {
    (void)context;
    for (int at = 0; at < MOST_CORES; at++) {
        const Regions *regions = LOAD_ACQUIRE(&guarded[at]);
        if (regions && silence_from(regions, info->si_addr)) {
            return;
        }
    }
    sigaction(number, &earlier_action, NULL);
    (void)raise(number);
}

static void replace_one(const Regions *before, const Regions *after) {
    for (int at = 0; at < MOST_CORES; at++) {
        const Regions *expected = before;
        if (__atomic_compare_exchange_n(&guarded[at], &expected, after, false, __ATOMIC_SEQ_CST,
                                        __ATOMIC_SEQ_CST)) {
            return;
        }
    }
}

void guard_regions(const Regions *regions) {
    if (!__atomic_exchange_n(&page_bytes, (uintptr_t)sysconf(_SC_PAGESIZE), __ATOMIC_SEQ_CST)) {
        const struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO};
        sigaction(SIGBUS, &action, &earlier_action);
    }
    replace_one(NULL, regions);
}

void unguard_regions(const Regions *regions) { replace_one(regions, NULL); }

#endif
