/* Eight floats that are worked on at once. Each build does the same sums in the same order. */
#ifndef BEATWELL_LANES_H
#define BEATWELL_LANES_H

#include "block.h"

#define INLINE static inline __attribute__((always_inline))

enum { LANES = 8, BLOCK_LANES = BW_BLOCK / LANES };

typedef float Lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));

/* Picks from the lanes of `a`, numbered 0 to 7, and those of `b`, numbered 8 to 15. */
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
typedef int32_t Picks __attribute__((vector_size(sizeof(Lanes))));
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (Picks){__VA_ARGS__})
#endif

#define LANES_AT(floats) (*(Lanes *)(floats))
#define LANE_NUMBERS ((Lanes){0, 1, 2, 3, 4, 5, 6, 7})

/* Lane n is the sum of the lanes of row n. */
INLINE Lanes sums_of(const Lanes rows[LANES]) {
    Lanes pairs[4];
    Lanes fours[2];
    for (ptrdiff_t i = 0; i < 4; i++) {
        pairs[i] = SHUFFLE(rows[2 * i], rows[2 * i + 1], 0, 2, 8, 10, 4, 6, 12, 14) +
                   SHUFFLE(rows[2 * i], rows[2 * i + 1], 1, 3, 9, 11, 5, 7, 13, 15);
    }
    for (ptrdiff_t i = 0; i < 2; i++) {
        fours[i] = SHUFFLE(pairs[2 * i], pairs[2 * i + 1], 0, 2, 8, 10, 4, 6, 12, 14) +
                   SHUFFLE(pairs[2 * i], pairs[2 * i + 1], 1, 3, 9, 11, 5, 7, 13, 15);
    }
    return SHUFFLE(fours[0], fours[1], 0, 1, 2, 3, 8, 9, 10, 11) +
           SHUFFLE(fours[0], fours[1], 4, 5, 6, 7, 12, 13, 14, 15);
}

/* Swaps the rows and lanes of a tile, by exchanging corners of 1, 2 and then 4 values. */
INLINE void transpose(Lanes rows[LANES]) {
    for (ptrdiff_t i = 0; i < 4; i++) {
        Lanes *a = &rows[2 * i];
        const Lanes low = SHUFFLE(a[0], a[1], 0, 8, 2, 10, 4, 12, 6, 14);
        a[1] = SHUFFLE(a[0], a[1], 1, 9, 3, 11, 5, 13, 7, 15);
        a[0] = low;
    }
    for (ptrdiff_t i = 0; i < 4; i++) {
        Lanes *a = &rows[i / 2 * 4 + i % 2];
        const Lanes low = SHUFFLE(a[0], a[2], 0, 1, 8, 9, 4, 5, 12, 13);
        a[2] = SHUFFLE(a[0], a[2], 2, 3, 10, 11, 6, 7, 14, 15);
        a[0] = low;
    }
    for (Lanes *a = rows; a < rows + 4; a++) {
        const Lanes low = SHUFFLE(a[0], a[4], 0, 1, 2, 3, 8, 9, 10, 11);
        a[4] = SHUFFLE(a[0], a[4], 4, 5, 6, 7, 12, 13, 14, 15);
        a[0] = low;
    }
}

#endif
