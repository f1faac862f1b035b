/* The last stage of a pair of channels. It looks ahead, so that it turns the sound down and never clips it.
 */
#ifndef BEATWELL_LIMITER_H
#define BEATWELL_LIMITER_H

#include "block.h"

enum { PEAK_PHASES = 7, PEAK_TAPS = 24 };

typedef struct {
    float level;
    bool is_true_peak; /* Else only the samples themselves are kept under it. */
} Ceiling;

/* Each array holds the block before, and then the present one. */
typedef struct {
    int delay_frames;
    bool is_tap; /* It only delays, to stay in step with the others. */
    float release;
    float interpolators[PEAK_PHASES][PEAK_TAPS];
    Ceiling ceiling;
    float input[2][2 * BW_BLOCK];
    float at_full_volume[2][2 * BW_BLOCK]; /* The input as it would be if no player had turned it down. */
    int turned_down_blocks;                /* For so many more blocks, the two may differ. */
    float needed[2 * BW_BLOCK];            /* The gain that each frame can bear. */
    float envelope[2 * BW_BLOCK];          /* The least of those ahead, with a slow release. */
    float last_between;                    /* The peak between the last two frames that were measured. */
    float last_peak;                       /* Of the block before. */
    bool is_active;                        /* The envelope is below 1 somewhere in the block before. */
} Limiter;

void limiter_init(Limiter *limiter, int sample_rate, bool is_tap);
/* Audio thread. In place, on finite samples with that peak. Returns the least gain that it gave them.
 * `withheld` is what the player's volume took from them, or NULL. The gain is the same as it would be with
 * that added, so that the volume changes the level by just what it says. */
float limiter_run(Limiter *limiter, Stereo *audio, float peak, const Stereo *withheld, Ceiling ceiling);
/* Audio thread. Forgets its gain. What it still holds, and these blocks that it will be given, are turned
 * down now instead. */
void limiter_restart(Limiter *limiter, Stereo *coming, int blocks);

#endif
