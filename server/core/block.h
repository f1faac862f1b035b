/* One block of samples, and the arithmetic that several files do on it. */
#ifndef BEATWELL_BLOCK_H
#define BEATWELL_BLOCK_H

#include "core.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#define PI 3.14159265358979323846
#define SQRT_2 1.4142135623730951F
/* No frame, length or position is larger, so that sums of a few cannot overflow. */
#define FRAME_LIMIT (INT64_C(1) << 48)
/* A sample past this is treated like a NaN. */
#define LOUDEST 1e9F

#define LOAD_ACQUIRE(address) __atomic_load_n(address, __ATOMIC_ACQUIRE)
#define STORE_RELEASE(address, value) __atomic_store_n(address, value, __ATOMIC_RELEASE)

typedef struct {
    float sides[2][BW_BLOCK];
} Stereo;

/* A value for each frame of a block. */
typedef struct {
    const float *moving; /* NULL while it stands still. */
    float steady;
} Signal;

static inline float signal_at(Signal signal, int index) {
    return signal.moving ? signal.moving[index] : signal.steady;
}

static inline float clamped(float value, float low, float high) {
    const float floored = value > low ? value : low;
    return floored < high ? floored : high;
}

static inline int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }
static inline bool is_within(int64_t value, int64_t low, int64_t high) {
    return value >= low && value <= high;
}
static inline bool is_index_or_none(int64_t index, int64_t count) {
    return is_within(index, BW_NONE, count - 1);
}

/* The largest magnitude. It compares bits, so that a NaN is the largest of all. */
static inline float peak_of(const float *samples, int count) {
    int32_t most = 0;
    for (int i = 0; i < count; i++) {
        int32_t bits = 0;
        memcpy(&bits, &samples[i], sizeof bits);
        bits &= INT32_MAX;
        most = bits > most ? bits : most;
    }
    float peak = 0;
    memcpy(&peak, &most, sizeof peak);
    return peak;
}

static inline float stereo_peak(const Stereo *audio) { return peak_of((const float *)audio, 2 * BW_BLOCK); }
static inline bool is_sane(float peak) { return peak <= LOUDEST; }

/* A copy is quicker than the memset that GCC emits for so few bytes. */
static inline void silence_side(float *samples) {
    static const float zeros[BW_BLOCK];
    memcpy(samples, zeros, sizeof zeros);
}

static inline void silence(Stereo *audio) {
    silence_side(audio->sides[0]);
    silence_side(audio->sides[1]);
}

static inline void fill(float *restrict into, Signal signal) {
    if (signal.moving) {
        memcpy(into, signal.moving, BW_BLOCK * sizeof *into);
        return;
    }
    for (int i = 0; i < BW_BLOCK; i++) {
        into[i] = signal.steady;
    }
}

/* A value for each frame of the block, on the line between those at the two ends of a part of it. */
static inline void fill_line(float *into, int first, int count, float from, float to) {
    const float slope = (to - from) / (float)count;
    for (int i = 0; i < BW_BLOCK; i++) {
        into[i] = from + slope * (float)(i - first);
    }
}

static inline void scale(float *restrict samples, const float *restrict gains) {
    for (int i = 0; i < BW_BLOCK; i++) {
        samples[i] *= gains[i];
    }
}

static inline void add_scaled(float *restrict into, const float *restrict from, float gain) {
    for (int i = 0; i < BW_BLOCK; i++) {
        into[i] += from[i] * gain;
    }
}

static inline void add_shaped(float *restrict into, const float *restrict from, const float *restrict gains) {
    for (int i = 0; i < BW_BLOCK; i++) {
        into[i] += from[i] * gains[i];
    }
}

/* From 0 to a quarter turn. It is as exact as sinf, quicker, and the same on every system. */
static inline float quarter_sine(double angle) {
    const double x = angle * angle;
    const double xx = x * x;
    const double low = 1 - x * (1.0 / 6) + xx * (1.0 / 120 - x * (1.0 / 5040));
    const double high = 1.0 / 362880 - x * (1.0 / 39916800) + xx * (1.0 / 6227020800);
    return (float)(angle * (low + xx * xx * high));
}

/* Equal power for a mono sound. A stereo one is unchanged in the centre, and loses its far side. */
static inline float pan_gain(float pan, int side, bool stereo) {
    const float towards = clamped(side ? pan : -pan, -1, 1);
    if (stereo && towards >= 0) {
        return 1;
    }
    return quarter_sine((1 + towards) * (float)(PI / 4)) * (stereo ? SQRT_2 : 1);
}

#endif
