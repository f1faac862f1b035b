#include "limiter.h"

/* Room for what the phases miss of a peak between samples, and for what a moving gain adds to it. */
#define TRUE_PEAK_MARGIN 1.015F
/* Samples below this share of a ceiling have no peak between them that reaches it. */
#define SAFE_SHARE 0.45F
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
    *limiter = (Limiter){.delay_frames = bw_delay_frames(sample_rate), .is_tap = is_tap, .ceiling.level = 1};
    limiter->release = (float)pow(10, RELEASE_DB_PER_SECOND / 20 / sample_rate);
    for (int phase = 0; phase < PEAK_PHASES; phase++) {
        for (int tap = 0; tap < PEAK_TAPS; tap++) {
            const double x = PI * (tap - (HALF_TAPS - 1) - (phase + 1) / (PEAK_PHASES + 1.0));
            limiter->interpolators[phase][tap] = (float)(sin(x) / x * cos(x / PEAK_TAPS));
        }
    }
    forget_gain(limiter);
}

/* Raises the peaks on and between the frames that lie HALF_TAPS behind the input. */
static void find_peaks(const Limiter *limiter, const float *input, float *on, float *between) {
    for (int phase = 0; phase < PEAK_PHASES && limiter->ceiling.is_true_peak; phase++) {
        float value[BW_BLOCK] = {0};
        for (int tap = 0; tap < PEAK_TAPS; tap++) {
            add_scaled(value, input + tap - (PEAK_TAPS - 1), limiter->interpolators[phase][tap]);
        }
        for (int i = 0; i < BW_BLOCK; i++) {
            between[i] = fabsf(value[i]) > between[i] ? fabsf(value[i]) : between[i];
        }
    }
    for (int i = 0; i < BW_BLOCK; i++) {
        on[i] = fabsf(input[i - HALF_TAPS]) > on[i] ? fabsf(input[i - HALF_TAPS]) : on[i];
    }
}

/* Fills `needed` for those frames. True if any is below 1. */
static bool measure(Limiter *limiter) {
    const float ceiling = limiter->ceiling.level;
    const float margin = limiter->ceiling.is_true_peak ? TRUE_PEAK_MARGIN : 1;
    float between[BW_BLOCK + 1] = {limiter->last_between};
    float on[BW_BLOCK] = {0};
    for (int side = 0; side < 2; side++) {
        find_peaks(limiter, limiter->input[side] + BW_BLOCK, on, between + 1);
        if (limiter->turned_down_blocks) {
            find_peaks(limiter, limiter->at_full_volume[side] + BW_BLOCK, on, between + 1);
        }
    }
    limiter->last_between = between[BW_BLOCK];
    for (int i = 0; i < BW_BLOCK; i++) {
        const float around = between[i] > between[i + 1] ? between[i] : between[i + 1];
        on[i] = (on[i] > around ? on[i] : around) * margin;
        limiter->needed[BW_BLOCK + i] = ceiling / (on[i] > ceiling ? on[i] : ceiling);
    }
    return peak_of(on, BW_BLOCK) > ceiling;
}

/* The least gain that the look-ahead needs, released slowly, and then averaged over the look-ahead. */
static float turn_down(Limiter *limiter, Stereo *audio, float most) {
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
    float taken[BW_BLOCK];
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < BW_BLOCK; i++) {
            const float gain = sum[i] / (float)(attack + 1);
            audio->sides[side][i] = clamped(audio->sides[side][i] * gain, -most, most); /* For rounding. */
            taken[i] = 1 - gain;
        }
    }
    memcpy(limiter->needed, needed, BW_BLOCK * sizeof *needed);
    memcpy(limiter->envelope, envelope, BW_BLOCK * sizeof *envelope);
    return 1 - peak_of(taken, BW_BLOCK);
}

/* Call it before the input moves on. Returns the peak that the last two blocks would have had at full volume.
 */
static float follow_full_volume(Limiter *limiter, const Stereo *audio, const Stereo *withheld) {
    for (int side = 0; side < 2; side++) {
        float *full = limiter->at_full_volume[side];
        const float *before = limiter->turned_down_blocks ? full : limiter->input[side];
        memcpy(full, before + BW_BLOCK, sizeof audio->sides[side]);
        memcpy(full + BW_BLOCK, audio->sides[side], sizeof audio->sides[side]);
        if (withheld) {
            add_scaled(full + BW_BLOCK, withheld->sides[side], 1);
        }
    }
    limiter->turned_down_blocks = withheld ? 2 : limiter->turned_down_blocks - 1;
    return peak_of(limiter->at_full_volume[0], 4 * BW_BLOCK);
}

float limiter_run(Limiter *limiter, Stereo *audio, float peak, const Stereo *withheld, Ceiling ceiling) {
    float loudest = fmaxf(peak, limiter->last_peak);
    if (withheld || limiter->turned_down_blocks) {
        loudest = fmaxf(loudest, follow_full_volume(limiter, audio, withheld));
    }
    for (int side = 0; side < 2; side++) {
        float *input = limiter->input[side];
        memcpy(input, input + BW_BLOCK, sizeof audio->sides[side]);
        memcpy(input + BW_BLOCK, audio->sides[side], sizeof audio->sides[side]);
        memcpy(audio->sides[side], input + BW_BLOCK - limiter->delay_frames, sizeof audio->sides[side]);
    }
    /* What was measured before an edit lowered the ceiling is not clipped to the new one. */
    const float most = fmaxf(limiter->ceiling.level, ceiling.level);
    const bool is_loud = loudest > ceiling.level * (ceiling.is_true_peak ? SAFE_SHARE : 1);
    limiter->ceiling = ceiling;
    limiter->last_peak = peak;
    if (limiter->is_tap || !(is_loud || limiter->is_active)) {
        limiter->last_between = 0;
        return 1;
    }
    return measure(limiter) || limiter->is_active ? turn_down(limiter, audio, most) : 1;
}

void limiter_restart(Limiter *limiter, Stereo *coming, int blocks) {
    const float peak = fmaxf(peak_of((const float *)coming, 2 * BW_BLOCK * blocks), limiter->last_peak);
    const float ceiling = limiter->ceiling.level;
    if (limiter->is_tap || !(limiter->is_active || peak > ceiling)) {
        return;
    }
    const float gain = fminf(limiter->envelope[BW_BLOCK - 1], 0.7F * ceiling / fmaxf(peak, 0.7F * ceiling));
    float gains[BW_BLOCK];
    fill(gains, (Signal){.steady = gain});
    for (int side = 0; side < 2; side++) {
        scale(limiter->input[side] + BW_BLOCK, gains);
        for (int block = 0; block < blocks; block++) {
            scale(coming[block].sides[side], gains);
        }
    }
    limiter->last_peak *= gain;
    limiter->turned_down_blocks = 0;
    forget_gain(limiter);
}
