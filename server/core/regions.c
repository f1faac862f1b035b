#include "regions.h"

enum { PAGE_SAMPLES = 1024, AHEAD_SAMPLES = 1 << 19 };

bool is_well_formed_clip(const BwClip *clip) {
    return is_within(clip->region, 0, BW_REGIONS - 1) && is_within(clip->channels, 1, 2) &&
           is_within(clip->offset, 0, FRAME_LIMIT) && is_within(clip->frames, 1, FRAME_LIMIT) &&
           clip->ready >= BW_NONE;
}

void bw_publish(float *word, int ready) { STORE_RELEASE((uint32_t *)word, ready != 0); }

void regions_hint(Regions *regions, const BwClip *clip, int64_t frame) {
    const bool is_a_file = clip->region != 0;
    if (is_a_file && regions->hints_written - LOAD_ACQUIRE(&regions->hints_read) < HINT_RING) {
        regions->hints[regions->hints_written % HINT_RING] =
            (Hint){clip->region, clip->offset + frame * clip->channels};
        STORE_RELEASE(&regions->hints_written, regions->hints_written + 1);
    }
}

void bw_touch(const BwRegion *region, int64_t offset) {
    const volatile float *samples = region->samples;
    const int64_t first = smaller(larger(offset, 0), region->count);
    for (int64_t at = first; at < smaller(first + AHEAD_SAMPLES, region->count); at += PAGE_SAMPLES) {
        (void)samples[at];
    }
}

void regions_touch_ahead(Regions *regions) {
    for (const uint64_t written = LOAD_ACQUIRE(&regions->hints_written); regions->hints_read < written;) {
        const Hint hint = regions->hints[regions->hints_read % HINT_RING];
        STORE_RELEASE(&regions->hints_read, regions->hints_read + 1);
        if (regions->all[hint.region]) {
            bw_touch(regions->all[hint.region], hint.offset);
        }
    }
}
