/* Eight floats that are worked on at once. Each build does the same sums in the same order. */
#ifndef BEATWELL_LANES_H
#define BEATWELL_LANES_H

#include "block.h"

#define INLINE static inline __attribute__((always_inline))

enum { LANES = 8 };

typedef float Lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));

/* Picks from the lanes of `a`, numbered 0 to 7, and those of `b`, numbered 8 to 15. */
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
typedef int32_t Picks __attribute__((vector_size(sizeof(Lanes))));
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (Picks){__VA_ARGS__})
#endif

#define LANES_AT(floats) (*(Lanes *)(floats))

#endif
