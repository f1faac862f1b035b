/* A core with one bus that goes straight out, a clip memory to fill, and a way to fail. */
#ifndef BEATWELL_TESTS_RIG_H
#define BEATWELL_TESTS_RIG_H

#include "../block.h"

#include <stdio.h>
#include <stdlib.h>

enum { RATE = 48000, CLIP_SAMPLES = 1 << 16, MOST_FRAMES = 1 << 16, TAP = 2, CHANNELS = 4 };

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define CHECK_NEAR(value, expected, within) CHECK(fabs((double)(value) - (double)(expected)) <= (within))

static inline void check(bool holds, const char *text, const char *file, int line) {
    if (!holds) {
        printf("%s:%d: %s\n", file, line, text);
        exit(EXIT_FAILURE); /* NOLINT(concurrency-mt-unsafe): the tests have one thread. */
    }
}

/* SplitMix64. */
static inline uint64_t draw(uint64_t *state) {
    uint64_t z = *state += UINT64_C(0x9E3779B97F4A7C15);
    z = (z ^ (z >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94D049BB133111EB);
    return z ^ (z >> 31);
}

static inline float noise(uint64_t *state) { return (float)(draw(state) >> 40) / (1 << 23) - 1; }

/* Channels 0 and 1 are limited. The same sound is in the two from TAP on, unlimited. */
typedef struct {
    BwShared shared;
    BwCore *core;
    BwPlan *plan;
    BwRegion region;
    float *clips;
    float heard[MOST_FRAMES][CHANNELS]; /* By frame, with the limiter's delay taken out. */
    int64_t frames;
} Rig;

static inline BwNode plain_node(void) {
    return (BwNode){
        .bus = BW_NONE, .gate = BW_NONE, .meter = BW_NONE, .volume = BW_NONE, .channels = {BW_NONE, BW_NONE}};
}

static inline Rig *rig_new(BwConvolver *convolver) {
    Rig *rig = calloc(1, sizeof *rig);
    CHECK(rig);
    rig->clips = calloc(CLIP_SAMPLES, sizeof(float));
    rig->core = bw_core_new(&(BwSettings){RATE, CHANNELS, 2, .shared = &rig->shared});
    BwNode nodes[2] = {plain_node(), plain_node()};
    nodes[0].bus = nodes[0].channels[0] = 0;
    nodes[0].channels[1] = nodes[0].edge_count = 1;
    nodes[0].convolver = convolver;
    nodes[1].channels[0] = TAP;
    nodes[1].channels[1] = TAP + 1;
    const BwEdge edge = {.target = 1, .gain = BW_NONE, .pan = BW_NONE};
    rig->plan = bw_plan_new(&(BwPlanSpec){.nodes = nodes, .node_count = 2, .edges = &edge, .edge_count = 1});
    CHECK(rig->clips && rig->core && rig->plan);
    rig->region = (BwRegion){rig->clips, CLIP_SAMPLES};
    bw_offer_plan(rig->core, rig->plan);
    bw_set_region(rig->core, 0, &rig->region);
    return rig;
}

static inline void rig_free(Rig *rig) {
    bw_core_free(rig->core);
    bw_plan_free(rig->plan);
    free(rig->clips);
    free(rig);
}

static inline void rig_send(Rig *rig, BwOp op) {
    rig->shared.ops[rig->shared.ops_written++ % BW_OP_RING] = op;
    CHECK(rig->shared.ops_written - rig->shared.ops_read <= BW_OP_RING);
}

/* Renders until the core's next block starts on that frame, which is a multiple of BW_BLOCK. */
static inline void rig_render_to(Rig *rig, int64_t frame) {
    for (; rig->frames < frame; rig->frames++) {
        bw_render(rig->core, rig->heard[larger(0, rig->frames - bw_delay_frames(RATE))], 1);
    }
}

/* Plays the first so many frames of the clip memory, hard left. */
static inline BwOp start_op(int64_t id, int64_t frame, int64_t frames) {
    const BwStart start = {
        .clip = {.channels = 1, .frames = frames, .ready = BW_NONE},
        .shape = {.rate = 1, .gain = 1, .pan = -1, .cutoff_hz = 20000, .width = 1},
        .send_bus = BW_NONE,
        .faders = {BW_NONE, BW_NONE, BW_NONE, BW_NONE, BW_NONE, BW_NONE},
    };
    return (BwOp){BW_START, id, frame, 0, .as.start = start};
}

static inline void rig_fill_sine(Rig *rig, double hz, double level) {
    for (int i = 0; i < CLIP_SAMPLES; i++) {
        rig->clips[i] = (float)(level * sin(2 * PI * hz * i / RATE));
    }
}

static inline void rig_fill_ramp(Rig *rig) {
    for (int i = 0; i < CLIP_SAMPLES; i++) {
        rig->clips[i] = (float)(i + 1) / CLIP_SAMPLES / 4;
    }
}

static inline void rig_fill_steady(Rig *rig, float level) {
    for (int i = 0; i < CLIP_SAMPLES; i++) {
        rig->clips[i] = level;
    }
}

#endif
