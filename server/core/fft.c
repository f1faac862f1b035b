#include "fft.h"

#include <stdlib.h>

enum { RADIX = 8, ROOTS = RADIX - 1 };

/* The number of root `n` of the seven that three levels of splits use, from split `k` down. */
static size_t root_below(size_t k, int n) { return n == 0 ? k : n < 3 ? 2 * k + n - 1 : 4 * k + n - 3; }

static double angle_of(size_t k) {
    double angle = 0;
    double weight = 1;
    for (; k > 1; k /= 2) {
        angle += weight * (double)(k % 2) * PI / 2;
        weight /= 2;
    }
    return angle + weight * PI / 4;
}

bool fft_init(Fft *fft, int frames) {
    fft->size = frames / LANES;
    fft->roots = calloc(2 * (size_t)frames, sizeof(float));
    fft->last_roots = calloc((size_t)fft->size / RADIX * ROOTS, sizeof(Bins));
    if (!fft->roots || !fft->last_roots) {
        return false;
    }
    for (size_t k = 1; k < (size_t)frames; k++) {
        fft->roots[2 * k] = (float)cos(angle_of(k));
        fft->roots[2 * k + 1] = (float)sin(angle_of(k));
    }
    for (int row = 0; row < fft->size; row++) {
        for (int n = 0; n < ROOTS; n++) {
            const float *root = &fft->roots[2 * root_below((size_t)fft->size + row, n)];
            Bins *bins = &fft->last_roots[row / RADIX * ROOTS + n];
            bins->re[row % RADIX] = root[0];
            bins->im[row % RADIX] = root[1];
        }
    }
    return true;
}

void fft_free(Fft *fft) {
    free(fft->roots);
    free(fft->last_roots);
}

INLINE void split(Bins *a, Bins *b, const Bins *root) {
    const Lanes re = b->re * root->re - b->im * root->im;
    const Lanes im = b->re * root->im + b->im * root->re;
    *b = (Bins){a->re - re, a->im - im};
    *a = (Bins){a->re + re, a->im + im};
}

INLINE void join(Bins *a, Bins *b, const Bins *root) {
    const Lanes re = a->re - b->re;
    const Lanes im = a->im - b->im;
    *a = (Bins){a->re + b->re, a->im + b->im};
    *b = (Bins){re * root->re + im * root->im, im * root->re - re * root->im};
}

INLINE void split_in_eight(Bins x[RADIX], const Bins roots[ROOTS]) {
    for (int i = 0; i < 4; i++) {
        split(&x[i], &x[i + 4], &roots[0]);
    }
    for (int i = 0; i < 4; i++) {
        split(&x[i / 2 * 4 + i % 2], &x[i / 2 * 4 + i % 2 + 2], &roots[1 + i / 2]);
    }
    for (ptrdiff_t i = 0; i < 4; i++) {
        split(&x[2 * i], &x[2 * i + 1], &roots[3 + i]);
    }
}

INLINE void join_eight(Bins x[RADIX], const Bins roots[ROOTS]) {
    for (ptrdiff_t i = 0; i < 4; i++) {
        join(&x[2 * i], &x[2 * i + 1], &roots[3 + i]);
    }
    for (int i = 0; i < 4; i++) {
        join(&x[i / 2 * 4 + i % 2], &x[i / 2 * 4 + i % 2 + 2], &roots[1 + i / 2]);
    }
    for (int i = 0; i < 4; i++) {
        join(&x[i], &x[i + 4], &roots[0]);
    }
}

INLINE void transpose_bins(Bins x[RADIX]) {
    Lanes re[RADIX];
    Lanes im[RADIX];
    for (int i = 0; i < RADIX; i++) {
        re[i] = x[i].re;
        im[i] = x[i].im;
    }
    transpose(re);
    transpose(im);
    for (int i = 0; i < RADIX; i++) {
        x[i] = (Bins){re[i], im[i]};
    }
}

/* Three levels of splits or joins, for each of `groups` equal stretches of the data. */
INLINE void pass(const Fft *fft, Bins *data, size_t groups, bool forward) {
    const size_t stride = (size_t)fft->size / groups / RADIX;
    for (size_t group = 0; group < groups; group++) {
        Bins roots[ROOTS];
        for (int n = 0; n < ROOTS; n++) {
            const float *root = &fft->roots[2 * root_below(groups + group, n)];
            roots[n] = (Bins){root[0] - (Lanes){0}, root[1] - (Lanes){0}};
        }
        for (Bins *at = data + group * RADIX * stride, *end = at + stride; at < end; at++) {
            Bins x[RADIX];
            for (size_t i = 0; i < RADIX; i++) {
                x[i] = (Bins){at[i * stride].re, at[i * stride].im};
            }
            forward ? split_in_eight(x, roots) : join_eight(x, roots);
            for (size_t i = 0; i < RADIX; i++) {
                at[i * stride] = (Bins){x[i].re, x[i].im};
            }
        }
    }
}

void fft_forward(const Fft *fft, Bins *data) {
    for (size_t groups = 1; groups < (size_t)fft->size; groups *= RADIX) {
        pass(fft, data, groups, true);
    }
    for (ptrdiff_t tile = 0; tile < fft->size / RADIX; tile++) {
        transpose_bins(&data[tile * RADIX]);
        split_in_eight(&data[tile * RADIX], &fft->last_roots[tile * ROOTS]);
    }
}

void fft_inverse(const Fft *fft, Bins *data) {
    for (ptrdiff_t tile = 0; tile < fft->size / RADIX; tile++) {
        join_eight(&data[tile * RADIX], &fft->last_roots[tile * ROOTS]);
        transpose_bins(&data[tile * RADIX]);
    }
    for (size_t groups = (size_t)fft->size / RADIX; groups >= 1; groups /= RADIX) {
        pass(fft, data, groups, false);
    }
}
