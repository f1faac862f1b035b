/* All that a core holds. Its capacities are fixed, and memory that is never used is never touched. */
#ifndef BEATWELL_STATE_H
#define BEATWELL_STATE_H

#include "limiter.h"
#include "routing.h"
#include "schedule.h"

enum { FADING_BLOCKS = BW_LONGEST_CLEAR / BW_BLOCK + 1 };

struct BwCore {
    Controls controls;
    Voices voices;
    Schedule schedule;
    Regions regions;
    Resampler resampler;
    Head *head;
    Routing routing;
    Outputs outputs;
    Limiter limiters[BW_CHANNELS / 2];
    Stereo fading[BW_CHANNELS / 2][FADING_BLOCKS]; /* What sounded before a BW_CLEAR, from this block on. */
    int fading_blocks;
    BwSettings settings;
    int64_t frame;          /* The first of the next block. */
    int given_frames;       /* Of the last block, which is still in `outputs`. */
    bool has_sounded;       /* In that block. */
    int64_t first_valid_id; /* Voices below it were cleared. */
    BwPlan *offered_plan;
    BwPlan *empty_plan;
    int64_t renders_begun;
    int64_t renders_ended;
};

/* Audio thread. Empties the ring of ops. */
void take_ops(BwCore *core);
/* Audio thread. Makes the next block in `outputs`. False if it is known to be silent. */
bool render_block(BwCore *core);
/* Audio thread. The frame that bw_render gives out next. */
int64_t next_output_frame(const BwCore *core);

#endif
