#include "low_pass.h"

#include "lanes.h"

#define LOWEST_CUTOFF_SHARE 0.0005F
#define HIGHEST_CUTOFF_SHARE 0.45F
/* From here to OPEN_HZ the filter is faded out, so that it can start and stop with no click. */
#define FADED_FROM_HZ 14000.0F
#define DAMPING 1.41421356F
#define RINGING_PERIODS 2.6F

typedef float Pair __attribute__((vector_size(2 * sizeof(float)), aligned(4), may_alias));
typedef int32_t Masks __attribute__((vector_size(sizeof(Lanes))));
#define PAIR_AT(floats) (*(Pair *)(floats))

typedef struct {
    float slope; /* The tangent of half the cut-off's angle. */
    float wet;
} Tuning;

/* Eight filters side by side. */
typedef struct {
    Lanes states[2];
} Filters;

typedef struct {
    Lanes of_band;
    Lanes across;
    Lanes of_input;
    Lanes wet;
} Gains;

INLINE Tuning tuning_at(float hz, int sample_rate) {
    const double angle = PI * clamped(hz / (float)sample_rate, LOWEST_CUTOFF_SHARE, HIGHEST_CUTOFF_SHARE);
    return (Tuning){quarter_sine(angle) / quarter_sine(PI / 2 - angle),
                    clamped((OPEN_HZ - hz) / (OPEN_HZ - FADED_FROM_HZ), 0, 1)};
}

INLINE Gains gains_of(const Lanes *slopes, const Lanes *wets) {
    const Lanes norms = 1 / (1 + *slopes * (*slopes + DAMPING));
    return (Gains){norms, *slopes * norms, *slopes * *slopes * norms, *wets};
}

/* Turns a sample of each filter's input into its output. */
INLINE void filter_sample(Filters *filters, const Gains *gains, Lanes *sample) {
    Lanes *states = filters->states;
    const Lanes rest = *sample - states[1];
    const Lanes band = gains->of_band * states[0] + gains->across * rest;
    const Lanes low = states[1] + gains->across * states[0] + gains->of_input * rest;
    states[0] = band + band - states[0];
    states[1] = low + low - states[1];
    *sample += gains->wet * (low - *sample);
}

/* Each lane filters one step of the block, before the state in which that step begins is known. The filter is
 * linear, so its answers to the input and to each state are found apart, and are summed afterwards.
 * Past `count` frames its slope is 0, which leaves its state as it is. */
static void sweep_block(float state[2], Tuning from, Tuning to, float samples[BW_BLOCK], int count) {
    const Lanes zeros = {0};
    Filters fed = {0};
    Filters ringing[2] = {{{zeros + 1, zeros}}, {{zeros, zeros + 1}}};
    Lanes outputs[LANES];
    Lanes rung[2][LANES];
    for (ptrdiff_t i = 0; i < LANES; i++) {
        outputs[i] = LANES_AT(samples + i * LANES);
    }
    transpose(outputs);
    for (int i = 0; i < LANES; i++) {
        const Lanes frames = LANE_NUMBERS * LANES + (float)i;
        const Lanes shares = frames * (1 / (float)count);
        const Lanes wets = from.wet + (to.wet - from.wet) * shares;
        Lanes slopes = from.slope + (to.slope - from.slope) * shares;
        slopes = (Lanes)((Masks)slopes & (Masks)(frames < (float)count));
        const Gains gains = gains_of(&slopes, &wets);
        filter_sample(&fed, &gains, &outputs[i]);
        for (int n = 0; n < 2; n++) {
            rung[n][i] = zeros;
            filter_sample(&ringing[n], &gains, &rung[n][i]);
        }
    }
    Filters begun = {0};
    float own[2] = {state[0], state[1]};
    for (int step = 0; step < LANES; step++) {
        const float before[2] = {own[0], own[1]};
        for (int n = 0; n < 2; n++) {
            begun.states[n][step] = before[n];
            own[n] = fed.states[n][step] +
                     (ringing[0].states[n][step] * before[0] + ringing[1].states[n][step] * before[1]);
        }
    }
    memcpy(state, own, sizeof own);
    for (int i = 0; i < LANES; i++) {
        outputs[i] += rung[0][i] * begun.states[0] + rung[1][i] * begun.states[1];
    }
    transpose(outputs);
    for (ptrdiff_t i = 0; i < LANES; i++) {
        LANES_AT(samples + i * LANES) = outputs[i];
    }
}

/* At a steady cut-off those answers are the same for each step. Lane 0 finds that to an impulse, and lanes 1
 * and 2 those to the states. */
static void tune(LowPass *filter, float hz, int sample_rate) {
    const Tuning tuning = tuning_at(hz, sample_rate);
    const Lanes slopes = tuning.slope - (Lanes){0};
    const Lanes wets = tuning.wet - (Lanes){0};
    const Gains gains = gains_of(&slopes, &wets);
    Filters filters = {{{0, 1, 0}, {0, 0, 1}}};
    for (int i = 0; i < LOW_PASS_STEP; i++) {
        Lanes sample = {i == 0 ? 1 : 0};
        filter_sample(&filters, &gains, &sample);
        filter->impulse_to_output[LOW_PASS_STEP + i] = sample[0];
        for (int n = 0; n < 2; n++) {
            filter->input_to_state[n][LOW_PASS_STEP - 1 - i] = filters.states[n][0];
            filter->state_to_output[n][i] = sample[1 + n];
            filter->state_to_state[0][n] = filters.states[n][1];
            filter->state_to_state[1][n] = filters.states[n][2];
        }
    }
    filter->tuned_hz = hz;
}

static void run_block(const LowPass *restrict filter, float state[2], float *restrict samples) {
    Lanes added[2]; /* To each state, by the input of each step. */
    for (int n = 0; n < 2; n++) {
        Lanes rows[LANES];
        for (ptrdiff_t step = 0; step < LANES; step++) {
            rows[step] = LANES_AT(samples + step * LANES) * LANES_AT(filter->input_to_state[n]);
        }
        added[n] = sums_of(rows);
    }
    Pair own = PAIR_AT(state);
#pragma GCC unroll 8
    for (ptrdiff_t step = 0; step < LANES; step++) {
        float *input = samples + step * LANES;
        Lanes output = LANES_AT(filter->impulse_to_output + LOW_PASS_STEP) * input[0];
        for (int i = 1; i < LOW_PASS_STEP; i++) {
            output += LANES_AT(filter->impulse_to_output + LOW_PASS_STEP - i) * input[i];
        }
        LANES_AT(input) = output + (LANES_AT(filter->state_to_output[0]) * own[0] +
                                    LANES_AT(filter->state_to_output[1]) * own[1]);
        own = (Pair){added[0][step], added[1][step]} +
              (PAIR_AT(filter->state_to_state[0]) * own[0] + PAIR_AT(filter->state_to_state[1]) * own[1]);
    }
    PAIR_AT(state) = own;
}

int low_pass_tail_frames(float hz, int sample_rate) {
    const float share = clamped(hz / (float)sample_rate, LOWEST_CUTOFF_SHARE, HIGHEST_CUTOFF_SHARE);
    return hz < OPEN_HZ ? (int)(RINGING_PERIODS / fminf(share, 0.5F - share)) : 0;
}

void low_pass_run(LowPass *filter, int channel, float from_hz, float to_hz, int sample_rate, float *samples,
                  int count) {
    float *state = filter->states[channel];
    if (from_hz >= OPEN_HZ || !is_sane(fabsf(state[0]) + fabsf(state[1]))) {
        state[0] = 0;
        state[1] = samples[0];
    }
    if (count == BW_BLOCK && from_hz == to_hz) {
        if (filter->tuned_hz != to_hz) {
            tune(filter, to_hz, sample_rate);
        }
        run_block(filter, state, samples);
        return;
    }
    const Tuning from = tuning_at(from_hz, sample_rate);
    const Tuning to = tuning_at(to_hz, sample_rate);
    if (count == BW_BLOCK) {
        sweep_block(state, from, to, samples, count);
        return;
    }
    float block[BW_BLOCK] = {0};
    memcpy(block, samples, count * sizeof *block);
    sweep_block(state, from, to, block, count);
    memcpy(samples, block, count * sizeof *block);
}
