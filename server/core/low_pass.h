/* A voice's two-pole Butterworth low-pass. It is a state-variable filter, which stays smooth in a fast sweep.
 * Audio thread only. */
#ifndef BEATWELL_LOW_PASS_H
#define BEATWELL_LOW_PASS_H

#include "block.h"

/* From here up, a low-pass lets everything through unchanged. */
#define OPEN_HZ 20000.0F

enum { LOW_PASS_STEP = 8 };

typedef struct {
    float states[2][2]; /* Of each channel. */
    float tuned_hz;     /* The rest says what LOW_PASS_STEP samples at once do at this cut-off. */
    float impulse_to_output[2 * LOW_PASS_STEP]; /* The first half is 0. */
    float state_to_output[2][LOW_PASS_STEP];
    float input_to_state[2][LOW_PASS_STEP];
    float state_to_state[2][2];
} LowPass;

/* How long it rings after its input, until it is 100 dB down. */
int low_pass_tail_frames(float hz, int sample_rate);
/* Filters up to a block of one channel, in place, while the cut-off moves between those two. */
void low_pass_run(LowPass *filter, int channel, float from_hz, float to_hz, int sample_rate, float *samples,
                  int count);

#endif
