#include "low_pass.h"

#define LOWEST_CUTOFF_SHARE 0.0005F
#define HIGHEST_CUTOFF_SHARE 0.45F
/* From here to OPEN_HZ the filter is faded out, so that it can start and stop with no click. */
#define FADED_FROM_HZ 14000.0F
#define DAMPING 1.41421356F

typedef float Step __attribute__((vector_size(LOW_PASS_STEP * sizeof(float))));
typedef float Pair __attribute__((vector_size(2 * sizeof(float))));

typedef struct {
    float slope; /* The tangent of half the cut-off's angle. */
    float wet;
} Tuning;

static Tuning tuning_at(float hz, int sample_rate) {
    const float share = clamped(hz / (float)sample_rate, LOWEST_CUTOFF_SHARE, HIGHEST_CUTOFF_SHARE);
    return (Tuning){tanf((float)PI * share), clamped((OPEN_HZ - hz) / (OPEN_HZ - FADED_FROM_HZ), 0, 1)};
}

static inline float filter_sample(float state[2], Tuning tuning, float input) {
    const float norm = 1 / (1 + tuning.slope * (tuning.slope + DAMPING));
    const float band = norm * state[0] + tuning.slope * norm * (input - state[1]);
    const float low = state[1] + tuning.slope * band;
    state[0] = 2 * band - state[0];
    state[1] = 2 * low - state[1];
    return input + tuning.wet * (low - input);
}

static void sweep(float state[2], Tuning from, Tuning to, float *samples, int count) {
    float own[2] = {state[0], state[1]};
    for (int i = 0; i < count; i++) {
        const float share = (float)i / (float)count;
        const Tuning tuning = {from.slope + (to.slope - from.slope) * share,
                               from.wet + (to.wet - from.wet) * share};
        samples[i] = filter_sample(own, tuning, samples[i]);
    }
    memcpy(state, own, sizeof own);
}

/* The filter is linear, so its answers to an impulse and to each state say all that it does in a step. */
static void tune(LowPass *filter, float hz, int sample_rate) {
    const Tuning tuning = tuning_at(hz, sample_rate);
    float struck[2] = {0, 0};
    float ringing[2][2] = {{1, 0}, {0, 1}};
    for (int i = 0; i < LOW_PASS_STEP; i++) {
        filter->impulse_to_output[LOW_PASS_STEP + i] = filter_sample(struck, tuning, i == 0 ? 1 : 0);
        memcpy(filter->input_to_state[LOW_PASS_STEP - 1 - i], struck, sizeof struck);
        filter->state_to_output[0][i] = filter_sample(ringing[0], tuning, 0);
        filter->state_to_output[1][i] = filter_sample(ringing[1], tuning, 0);
    }
    memcpy(filter->state_to_state, ringing, sizeof ringing);
    filter->tuned_hz = hz;
}

static inline Step step_at(const float *floats) {
    Step step;
    memcpy(&step, floats, sizeof step);
    return step;
}

static inline Pair pair_at(const float *floats) {
    Pair pair;
    memcpy(&pair, floats, sizeof pair);
    return pair;
}

/* A step at a time, since one sample at a time leaves the processor waiting for the one before. */
static void run_steps(const LowPass *restrict filter, float state[2], float *restrict samples, int count) {
    Pair own = pair_at(state);
    for (float *step = samples; step < samples + count; step += LOW_PASS_STEP) {
        Step output = step_at(filter->impulse_to_output + LOW_PASS_STEP) * step[0];
        Pair next = pair_at(filter->input_to_state[0]) * step[0];
        for (int i = 1; i < LOW_PASS_STEP; i++) {
            output += step_at(filter->impulse_to_output + LOW_PASS_STEP - i) * step[i];
            next += pair_at(filter->input_to_state[i]) * step[i];
        }
        output += step_at(filter->state_to_output[0]) * own[0] + step_at(filter->state_to_output[1]) * own[1];
        own = next +
              (pair_at(filter->state_to_state[0]) * own[0] + pair_at(filter->state_to_state[1]) * own[1]);
        memcpy(step, &output, sizeof output);
    }
    memcpy(state, &own, sizeof own);
}

void low_pass_run(LowPass *filter, int channel, float from_hz, float to_hz, int sample_rate, float *samples,
                  int count) {
    float *state = filter->states[channel];
    if (from_hz >= OPEN_HZ || !is_sane(peak_of(state, 2))) {
        state[0] = 0;
        state[1] = samples[0];
    }
    const int stepped = from_hz == to_hz ? count - count % LOW_PASS_STEP : 0;
    if (stepped) {
        if (filter->tuned_hz != to_hz) {
            tune(filter, to_hz, sample_rate);
        }
        run_steps(filter, state, samples, stepped);
    }
    if (stepped < count) {
        sweep(state, tuning_at(from_hz, sample_rate), tuning_at(to_hz, sample_rate), samples + stepped,
              count - stepped);
    }
}
