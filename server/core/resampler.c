#include "resampler.h"

#include "lanes.h"
#include "platform.h"

/* A Kaiser window, over a sinc with a small bump just under its cut-off, which makes the edge steeper. The
 * kernel is within 0.2 dB of flat, 0.42 dB down at PASS_EDGE below its cut-off, and 73 dB down from STOP_EDGE
 * above it. Frequencies here are in cycles for the kernel's whole length. */
#define KAISER_BETA 7.6225
#define BUMP 0.4953
#define BUMP_BELOW 0.4536
#define PASS_EDGE 0.932
#define STOP_EDGE 2.341

#define FLAT_HZ 16000.0
#define BLENDED_RATIO 1.025
/* Slower than this, the clip's highest tones come down to where they are well heard, so more of them pass. */
#define SLOW_RATE 0.87
/* Faster than this, the bands are wider and less is kept flat. */
#define FLAT_UP_TO_RATE 4.0

enum { OPEN_TAPS = 64, SLOW_TAPS = 32, MOST_PHASE_BITS = 6 };

static double bessel_i0(double x) {
    double sum = 1;
    double term = 1;
    for (int k = 1; term > 1e-9 * sum; k++) {
        term *= x * x / (4 * k * k);
        sum += term;
    }
    return sum;
}

/* `cutoff` is in cycles a frame. */
static void design_phase(float *taps, int count, double cutoff, double bump, double fraction) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
        const double t = i + 1 - count / 2.0 - fraction;
        const double sinc = t == 0 ? 2 * cutoff : sin(2 * PI * cutoff * t) / (PI * t);
        const double window = bessel_i0(KAISER_BETA * sqrt(1 - 4 * t * t / count / count));
        taps[i] = (float)(window * (sinc + bump / count * cos(2 * PI * (cutoff - BUMP_BELOW / count) * t)));
        sum += taps[i];
    }
    for (int i = 0; i < count; i++) {
        taps[i] = (float)(taps[i] / sum);
    }
}

static bool design(Kernel *kernel, int taps, double cutoff, double bump) {
    const int phase_bits = (int)larger(MOST_PHASE_BITS - ilogb(0.5 / cutoff), 1);
    const ptrdiff_t phases = 1 << phase_bits;
    const ptrdiff_t row = 2 * (ptrdiff_t)taps;
    const double highest_rate = 0.5 / (cutoff + STOP_EDGE / taps);
    *kernel = (Kernel){taps, phase_bits, highest_rate / BLENDED_RATIO, highest_rate,
                       resident_alloc((phases * row + taps) * sizeof(float))};
    for (ptrdiff_t phase = 0; kernel->table && phase <= phases; phase++) {
        float *own = kernel->table + phase * row;
        design_phase(own, taps, cutoff, bump, (double)phase / (double)phases);
        for (int i = 0; phase && i < taps; i++) {
            own[i - taps] = own[i] - own[i - row];
        }
    }
    return kernel->table;
}

bool resampler_init(Resampler *resampler, int sample_rate) {
    Kernel *band = resampler->bands;
    bool has_memory = design(&resampler->open, OPEN_TAPS, 0.5, 0) &&
                      design(band, SLOW_TAPS, 0.5 - STOP_EDGE / SLOW_TAPS, BUMP);
    band->highest_rate = SLOW_RATE;
    band->blended_from = SLOW_RATE / BLENDED_RATIO;
    while (has_memory && band->blended_from < FASTEST_RATE) {
        const double lowest_rate = fmax(band->blended_from, 1);
        const bool is_fast = lowest_rate > FLAT_UP_TO_RATE;
        const double flat = is_fast ? 0.25 : FLAT_HZ / fmin(fmax(sample_rate, 44100), 48000);
        const double least_ratio = is_fast ? 1.4 : lowest_rate > 1 ? 1.11 : 1.04;
        const double least_taps = (PASS_EDGE + STOP_EDGE) * lowest_rate / (0.5 / least_ratio - flat);
        const int taps = LANES * (int)ceil(least_taps / LANES);
        has_memory = design(++band, taps, flat / lowest_rate + PASS_EDGE / taps, BUMP);
    }
    resampler->band_count = (int)(band - resampler->bands) + 1;
    return has_memory;
}

void resampler_free(Resampler *resampler) {
    resident_free(resampler->open.table);
    for (int i = 0; i < resampler->band_count; i++) {
        resident_free(resampler->bands[i].table);
    }
}

INLINE void convolve(const Kernel *kernel, const Reading *reading, const float *const sources[2],
                     Stereo *into, int channels, int taps) {
    const float rate = (float)reading->rates[0];
    const float bend = (float)(reading->rates[1] - reading->rates[0]) / (float)(2 * reading->count);
    const int32_t phases = 1 << kernel->phase_bits;
    int32_t starts[BW_BLOCK];
    int32_t rows[BW_BLOCK];
    float shares[BW_BLOCK];
    for (int i = 0; i < BW_BLOCK; i++) {
        const float n = clamped((float)(i - reading->first), 0, (float)(reading->count - 1));
        const float at = (reading->fraction + n * (rate + bend * n)) * (float)phases;
        const int32_t whole = (int32_t)at;
        shares[i] = at - (float)whole;
        starts[i] = (whole >> kernel->phase_bits) + 1 - taps / 2;
        rows[i] = (whole & (phases - 1)) * 2 * taps;
    }
    for (int run = reading->first / LANES * LANES; run < reading->first + reading->count; run += LANES) {
        Lanes sums[2][LANES];
#pragma GCC unroll 8
        for (int i = 0; i < LANES; i++) {
            const float *row = kernel->table + rows[run + i];
            for (int tap = 0; tap < taps; tap += LANES) {
                const Lanes weights = LANES_AT(row + tap) + LANES_AT(row + taps + tap) * shares[run + i];
                for (int channel = 0; channel < channels; channel++) {
                    Lanes part = weights * LANES_AT(sources[channel] + starts[run + i] + tap);
                    if (tap) {
                        part += sums[channel][i];
                    }
                    sums[channel][i] = part;
                }
            }
        }
        for (int channel = 0; channel < channels; channel++) {
            LANES_AT(into->sides[channel] + run) = sums_of(sums[channel]);
        }
    }
}

/* Counts that are known let the compiler unroll the loops. Most moving sounds are mono, and near rate 1. */
static void run_kernel(const Kernel *kernel, const Reading *reading, const float *const sources[2],
                       int channels, Stereo *into) {
    const int taps = (int)larger(kernel->taps, LANES);
    if (channels == 2) {
        convolve(kernel, reading, sources, into, 2, taps);
    } else if (taps == 3 * LANES) {
        convolve(kernel, reading, sources, into, 1, 3 * LANES);
    } else if (taps == 4 * LANES) {
        convolve(kernel, reading, sources, into, 1, 4 * LANES);
    } else {
        convolve(kernel, reading, sources, into, 1, taps);
    }
}

INLINE void blend_in(Blend *blend, const Kernel *kernel, float from, float to) {
    if (from > 0 || to > 0) {
        blend->count = from >= 1 && to >= 1 ? 0 : blend->count;
        blend->kernels[blend->count] = kernel;
        blend->shares[blend->count][0] = clamped(from, 0, 1);
        blend->shares[blend->count++][1] = clamped(to, 0, 1);
        blend->reach = (int)larger(blend->reach, kernel->taps / 2);
    }
}

void resampler_choose(const Resampler *resampler, const Reading *reading, Blend *blend) {
    const double *rates = reading->rates;
    const double fastest = rates[0] > rates[1] ? rates[0] : rates[1];
    const Kernel *band = resampler->bands;
    while (fastest > band[1].blended_from) {
        band++;
    }
    blend->kernels[0] = band;
    blend->count = 1;
    blend->reach = band->taps / 2;
    if (fastest > band->blended_from) {
        const double per_rate = 1 / (band->highest_rate - band->blended_from);
        blend_in(blend, band + 1, (float)((rates[0] - band->blended_from) * per_rate),
                 (float)((rates[1] - band->blended_from) * per_rate));
    }
    blend_in(blend, &resampler->open, reading->open_shares[0], reading->open_shares[1]);
}

void resample(const Blend *blend, const Reading *reading, const float *const sources[2], int channels,
              Stereo *into) {
    run_kernel(blend->kernels[0], reading, sources, channels, into);
    for (int n = 1; n < blend->count; n++) {
        Stereo other;
        float shares[BW_BLOCK];
        run_kernel(blend->kernels[n], reading, sources, channels, &other);
        fill_line(shares, reading->first, reading->count, blend->shares[n][0], blend->shares[n][1]);
        for (int channel = 0; channel < channels; channel++) {
            for (int i = reading->first; i < reading->first + reading->count; i++) {
                into->sides[channel][i] += (other.sides[channel][i] - into->sides[channel][i]) * shares[i];
            }
        }
    }
}
