/* The stretches of memory that clips lie in: the shared clip memory, and mapped files. */
#ifndef BEATWELL_REGIONS_H
#define BEATWELL_REGIONS_H

#include "block.h"

enum { HINT_RING = 4096 };

typedef struct {
    int64_t region;
    int64_t offset;
} Hint;

typedef struct {
    const BwRegion *all[BW_REGIONS];
    Hint hints[HINT_RING]; /* From the audio thread to the builder: where voices are reading. */
    uint64_t hints_written;
    uint64_t hints_read;
} Regions;

/* Audio thread. The clip's samples, or NULL unless all of them are inside a region and have been written. */
static inline const float *regions_find(const Regions *regions, const BwClip *clip) {
    const BwRegion *region = __atomic_load_n(&regions->all[clip->region], __ATOMIC_SEQ_CST);
    if (!region || clip->offset + clip->frames * clip->channels > region->count ||
        clip->ready >= region->count) {
        return NULL;
    }
    const bool is_ready =
        clip->ready == BW_NONE || LOAD_ACQUIRE((const uint32_t *)(region->samples + clip->ready));
    return is_ready ? region->samples + clip->offset : NULL;
}

bool is_well_formed_clip(const BwClip *clip);
/* Audio thread. Asks the builder to touch the pages from this frame of a clip on. */
void regions_hint(Regions *regions, const BwClip *clip, int64_t frame);
/* Builder. */
void regions_touch_ahead(Regions *regions);

#endif
