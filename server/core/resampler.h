/* Band-limited reading of a clip at any rate, with windowed sinc kernels.
 *
 * A faster rate needs a narrower and longer kernel, so there is one for each band of rates. At the top of a
 * band its kernel is blended into the next one's, so that a glide crosses with no step.
 */
#ifndef BEATWELL_RESAMPLER_H
#define BEATWELL_RESAMPLER_H

#include "block.h"

enum {
    FASTEST_RATE = 32,
    MOST_BANDS = 32,
    LONGEST_REACH = 512 /* No kernel reads further than this from a position, in frames of the clip. */
};

typedef struct {
    int taps;
    int phase_bits;
    double blended_from; /* The rate from which the next kernel is blended in, */
    double highest_rate; /* and the rate from which only the next one is heard. */
    float *table;        /* For each phase: its taps, and then their change up to the next phase. */
} Kernel;

typedef struct {
    Kernel open; /* It passes the whole band, so it is only for rate 1. */
    Kernel bands[MOST_BANDS];
    int band_count;
} Resampler;

/* Part of a block, at a rate that moves evenly. */
typedef struct {
    int first;
    int count;
    float fraction; /* How far its first frame lies past a frame of the clip. */
    double rates[2];
    float open_shares[2]; /* How much of the open kernel is heard, at each end. */
} Reading;

/* The kernels that a reading is made of. Each is blended over those before it by its shares. */
typedef struct {
    const Kernel *kernels[3];
    float shares[3][2];
    int count;
    int reach; /* How many frames of the clip they read on each side of a position. */
} Blend;

/* Builder. False if there is no memory. */
bool resampler_init(Resampler *resampler, int sample_rate);
void resampler_free(Resampler *resampler);

/* Audio thread. */
void resampler_choose(const Resampler *resampler, const Reading *reading, Blend *blend);
/* Audio thread. Each source points at the clip's frame before the first position. What it writes outside the
 * reading's part of the block has no meaning. */
void resample(const Blend *blend, const Reading *reading, const float *const sources[2], int channels,
              Stereo *into);

#endif
