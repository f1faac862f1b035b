/* The transform under the convolver.
 *
 * It splits a polynomial modulo x^N - i down to its values at the N roots, in an order of its own. The
 * product of two real blocks of N samples then comes back whole: its first half in `re`, and its second in
 * `im`. So no padding, reordering or unpacking is needed. N is 64, 512 or 4096.
 */
#ifndef BEATWELL_FFT_H
#define BEATWELL_FFT_H

#include "lanes.h"

/* Eight complex numbers. */
typedef struct {
    Lanes re;
    Lanes im;
} Bins;

typedef struct {
    int size;     /* N / LANES. */
    float *roots; /* Pairs of cosine and sine. Split k has root k, and its halves are splits 2k and 2k + 1. */
    Bins *last_roots; /* Seven for each tile of 64 values, with a lane for each row. */
} Fft;

/* Builder. False if there is no memory. */
bool fft_init(Fft *fft, int frames);
void fft_free(Fft *fft);

/* In place, and realtime-safe. Forward and then inverse multiplies by N. */
void fft_forward(const Fft *fft, Bins *data);
void fft_inverse(const Fft *fft, Bins *data);

#endif
