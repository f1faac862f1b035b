#include "limiter.h"

#define CEILING 0.891F      /* A hair under -1 dBFS. */
#define TRUE_CEILING 0.915F /* For peaks between samples, with room for what four phases miss. */
#define SAFE_PEAK 0.45F     /* Samples below this have no peak between them that matters. */
#define RELEASE_DB_PER_SECOND 40.0

enum { HALF_TAPS = PEAK_TAPS / 2 };

int bw_delay_frames(int sample_rate) { return (int)smaller(larger(sample_rate / 1500, PEAK_TAPS), BW_BLOCK); }

static void forget_gain(Limiter *limiter) {
    for (int i = 0; i < 2 * BW_BLOCK; i++) {
        limiter->needed[i] = limiter->envelope[i] = 1;
    }
    limiter->last_between = 0;
    limiter->is_active = false;
}

void limiter_init(Limiter *limiter, int sample_rate, bool is_tap) {
    *limiter = (Limiter){.delay_frames = bw_delay_frames(sample_rate), .is_tap = is_tap};
    limiter->release = (float)pow(10, RELEASE_DB_PER_SECOND / 20 / sample_rate);
    for (int phase = 0; phase < PEAK_PHASES; phase++) {
        for (int tap = 0; tap < PEAK_TAPS; tap++) {
            const double x = PI * (tap - (HALF_TAPS - 1) - (phase + 1) / (PEAK_PHASES + 1.0));
            limiter->interpolators[phase][tap] = (float)(sin(x) / x * cos(x / PEAK_TAPS));
        }
    }
    forget_gain(limiter);
}

/* Fills `needed` for the frames that lie HALF_TAPS behind the input. True if any is below 1. */
static bool measure(Limiter *limiter) {
    float between[BW_BLOCK + 1] = {limiter->last_between};
    float on[BW_BLOCK] = {0};
    for (int side = 0; side < 2; side++) {
        const float *input = limiter->input[side] + BW_BLOCK;
        for (int phase = 0; phase < PEAK_PHASES; phase++) {
            float value[BW_BLOCK] = {0};
            for (int tap = 0; tap < PEAK_TAPS; tap++) {
                add_scaled(value, input + tap - (PEAK_TAPS - 1), limiter->interpolators[phase][tap]);
            }
            for (int i = 0; i < BW_BLOCK; i++) {
                between[i + 1] = fabsf(value[i]) > between[i + 1] ? fabsf(value[i]) : between[i + 1];
            }
        }
        for (int i = 0; i < BW_BLOCK; i++) {
            on[i] = fabsf(input[i - HALF_TAPS]) > on[i] ? fabsf(input[i - HALF_TAPS]) : on[i];
        }
    }
    limiter->last_between = between[BW_BLOCK];
    for (int i = 0; i < BW_BLOCK; i++) {
        const float around =
            (between[i] > between[i + 1] ? between[i] : between[i + 1]) * (CEILING / TRUE_CEILING);
        on[i] = on[i] > around ? on[i] : around;
        limiter->needed[BW_BLOCK + i] = CEILING / (on[i] > CEILING ? on[i] : CEILING);
    }
    return peak_of(on, BW_BLOCK) > CEILING;
}

/* The least gain that the look-ahead needs, released slowly, and then averaged over the look-ahead. */
static void turn_down(Limiter *limiter, Stereo *audio) {
    const int attack = limiter->delay_frames - HALF_TAPS;
    float *envelope = limiter->envelope + BW_BLOCK;
    const float *needed = limiter->needed + BW_BLOCK;
    memcpy(envelope, needed, BW_BLOCK * sizeof *envelope);
    for (int back = 1; back <= attack; back++) {
        for (int i = 0; i < BW_BLOCK; i++) {
            envelope[i] = needed[i - back] < envelope[i] ? needed[i - back] : envelope[i];
        }
    }
    limiter->is_active = false;
    for (int i = 0; i < BW_BLOCK; i++) {
        const float released = envelope[i - 1] * limiter->release;
        envelope[i] = released < envelope[i] ? released : envelope[i];
        limiter->is_active |= envelope[i] < 1;
    }
    float sum[BW_BLOCK] = {0};
    for (int back = 0; back <= attack; back++) {
        add_scaled(sum, envelope - back, 1);
    }
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < BW_BLOCK; i++) {
            const float gain = sum[i] / (float)(attack + 1);
            audio->sides[side][i] =
                clamped(audio->sides[side][i] * gain, -CEILING, CEILING); /* For rounding. */
        }
    }
    memcpy(limiter->needed, needed, BW_BLOCK * sizeof *needed);
    memcpy(limiter->envelope, envelope, BW_BLOCK * sizeof *envelope);
}

bool limiter_run(Limiter *limiter, Stereo *audio, float peak) {
    for (int side = 0; side < 2; side++) {
        float *input = limiter->input[side];
        memcpy(input, input + BW_BLOCK, sizeof audio->sides[side]);
        memcpy(input + BW_BLOCK, audio->sides[side], sizeof audio->sides[side]);
        memcpy(audio->sides[side], input + BW_BLOCK - limiter->delay_frames, sizeof audio->sides[side]);
    }
    const bool is_loud = peak > SAFE_PEAK || limiter->last_peak > SAFE_PEAK;
    limiter->last_peak = peak;
    if (limiter->is_tap || !(is_loud || limiter->is_active)) {
        limiter->last_between = 0;
        return false;
    }
    if (!measure(limiter) && !limiter->is_active) {
        return false;
    }
    turn_down(limiter, audio);
    return true;
}

void limiter_peek(const Limiter *limiter, float *into, ptrdiff_t stride) {
    for (int side = 0; side < 2; side++) {
        const float *held = limiter->input[side] + (2 * BW_BLOCK - limiter->delay_frames);
        for (ptrdiff_t i = 0; i < limiter->delay_frames; i++) {
            into[i * stride + side] = clamped(held[i] * limiter->envelope[BW_BLOCK - 1], -CEILING, CEILING);
        }
    }
}

void limiter_restart(Limiter *limiter, Stereo *coming, int blocks) {
    const float peak = fmaxf(peak_of((const float *)coming, 2 * BW_BLOCK * blocks), limiter->last_peak);
    if (limiter->is_tap || !(limiter->is_active || peak > CEILING)) {
        return;
    }
    const float gain = fminf(limiter->envelope[BW_BLOCK - 1], 0.7F * CEILING / fmaxf(peak, 0.7F * CEILING));
    float gains[BW_BLOCK];
    fill(gains, (Signal){.steady = gain});
    for (int side = 0; side < 2; side++) {
        scale(limiter->input[side] + BW_BLOCK, gains);
        for (int block = 0; block < blocks; block++) {
            scale(coming[block].sides[side], gains);
        }
    }
    limiter->last_peak *= gain;
    forget_gain(limiter);
}
