/* A seeded stream of ops and plans, sound and wild alike. It is meant to run under the sanitizers. */
#include "rig.h"

enum { SEEDS = 6, ROUNDS = 1500, NODES = 6, FEW = 8, RESPONSE_FRAMES = 5000, LONGEST_BUFFER = 700 };

static uint64_t seed;
static float responses[BW_HEAD_RINGS * BW_HEAD_AZIMUTHS][BW_EAR_TAP_GROUP];
static float lanes[3][BW_BLOCK];

static int64_t below(int64_t limit) { return (int64_t)(draw(&seed) % (uint64_t)limit); }

static int64_t whole(int64_t low, int64_t high) {
    const int64_t edges[] = {INT64_MIN,    INT64_MAX, INT32_MAX, INT32_MIN, FRAME_LIMIT,
                             -FRAME_LIMIT, -2,        -1,        0,         high + 1};
    return below(60) ? low + below(high - low + 1) : edges[below(sizeof edges / sizeof *edges)];
}

static float number(float low, float high) {
    const float edges[] = {NAN, INFINITY, -INFINITY, 1e30F, 1e9F, -1e9F, 1e-40F, 0, 1, 32};
    return below(30) ? low + (high - low) * fabsf(noise(&seed)) : edges[below(sizeof edges / sizeof *edges)];
}

static int32_t small_or_none(void) { return (int32_t)whole(BW_NONE, FEW); }

static BwClip random_clip(void) {
    const int64_t frames = whole(1, below(2) ? 9 : 3000);
    const int32_t channels = (int32_t)whole(1, 2);
    const int64_t at_the_end =
        is_within(frames, 1, 3000) ? CLIP_SAMPLES - frames * (channels % 3) + below(2) : 0;
    return (BwClip){(int32_t)whole(0, 1),
                    (int16_t)channels,
                    (int16_t)(frames % 2),
                    below(2) ? at_the_end : whole(0, 2),
                    frames,
                    whole(BW_NONE, 0)};
}

static BwShape random_shape(void) {
    const double rate = below(2) ? 1 : number(0.01F, 32);
    const float spread = (float)below(2); /* Many share one place, so that some meet at a join. */
    return (BwShape){rate,
                     number(0, 2),
                     number(-1, 1),
                     below(2) ? 20000 : number(1, 20000),
                     below(2) ? 0 : number(0, 1),
                     below(2) ? (float)below(2) : number(0, 1),
                     {number(1 - 2 * spread, 1), number(-spread, spread), number(-spread, spread)}};
}

static BwOp random_op(int64_t now, int64_t *ids) {
    BwOp op = {.kind = below(3) ? whole(BW_START, BW_FORGET) : BW_START, .id = whole(*ids - 20, *ids)};
    op.frame = whole(now - 200, now + 2000);
    op.frames = whole(0, 300);
    const BwFade release = {whole(now, now + 2000), below(2) ? whole(0, 500) : below(2)};
    if (!below(300)) {
        op.kind = BW_CLEAR;
        op.id = *ids;
    } else if (op.kind == BW_START) {
        op.id = below(50) ? ++*ids : op.id;
        op.as.start = (BwStart){random_clip(), release, random_shape(), below(2) ? 0 : number(0, 3000)};
        BwStart *start = &op.as.start;
        start->loop_to = below(3) ? 0 : below(2) ? start->clip.frames : whole(0, 9);
        start->loop_from = start->loop_to ? whole(0, 2) : 0;
        start->bus = small_or_none();
        start->send_bus = small_or_none();
        for (int i = 0; i < BW_FADERS; i++) {
            start->faders[i] = small_or_none();
        }
    } else if (op.kind == BW_RELEASE) {
        op.as.release = (BwRelease){random_clip(), release};
    } else if (is_within(op.kind, BW_RAMP, BW_FORGET)) {
        op.id = whole(0, FEW);
        op.as.ramp =
            (BwRamp){number(0, 2), number(0, 2), (int32_t)whole(BW_LINEAR, BW_DIP), (int32_t)whole(1, 100)};
    } else {
        op.as.move = random_shape();
    }
    for (int64_t flips = below(40) ? 0 : 4; flips; flips--) {
        ((unsigned char *)&op)[below(sizeof op)] = (unsigned char)below(256);
    }
    return op;
}

/* Stands in for the synth library: each side is its input, times a control. */
static void compute(void *object) {
    (void)object;
    scale(lanes[0], lanes[2]);
    scale(lanes[1], lanes[2]);
}

static BwPlan *random_plan(BwChain *chain, BwConvolver *convolver) {
    BwNode nodes[NODES];
    BwEdge edges[NODES];
    BwTerm terms[NODES];
    BwFormula formulas[NODES];
    const BwFeed feeds[] = {
        {lanes[0], BW_NONE, 1, 0}, {lanes[1], BW_NONE, (int32_t)whole(0, 1), 1}, {lanes[2], 3, 0, 0}};
    for (int i = 0; i < NODES; i++) {
        nodes[i] = plain_node();
        nodes[i].bus = i;
        nodes[i].meter = small_or_none();
        nodes[i].volume = small_or_none();
        nodes[i].channels[i % 2] = small_or_none();
        nodes[i].first_edge = i;
        nodes[i].edge_count = i < NODES - 1;
        edges[i] = (BwEdge){(int32_t)whole(i + 1, larger(i + 1, NODES - 1)), small_or_none(), small_or_none(),
                            (int32_t)whole(-1, 1), !below(9)};
        terms[i] = (BwTerm){(int32_t)whole(0, 2), (int32_t)whole(0, FEW), number(-2, 2), 0, number(0, 2)};
        formulas[i] = (BwFormula){(int32_t)whole(0, FEW),     i, (int32_t)whole(0, 1),
                                  (int32_t)whole(BW_NONE, 3), 2, (int32_t)whole(0, 2)};
    }
    nodes[1].chain = chain;
    nodes[1].gate = below(2) ? BW_NONE : small_or_none();
    nodes[1].feed_count = 3;
    nodes[3].convolver = convolver;
    return bw_plan_new(&(BwPlanSpec){nodes, edges, feeds, formulas, terms, NODES, NODES, 3, NODES, NODES,
                                     small_or_none(), below(2) ? 0 : number(0, 1)});
}

static void play_a_round(Rig *rig, BwStream *stream, int64_t *ids) {
    static float output[2 * LONGEST_BUFFER];
    for (int64_t count = below(12); count; count--) {
        rig_send(rig, random_op(rig->shared.next_callback_frame, ids));
    }
    const int frames = (int)below(LONGEST_BUFFER);
    bw_device_callback(NULL, output, frames, &(BwDeviceTimes){0}, 0, stream);
    CHECK(peak_of(output, 2 * frames) <= 1);
    stream->next_heard_at = 0;
    if (!below(200)) {
        bw_skip(rig->core, below(500));
        bw_set_region(rig->core, 1, below(2) ? &rig->region : NULL);
        bw_touch_ahead(rig->core);
    }
}

static void play_a_stream(void) {
    Rig *rig = rig_new(NULL);
    for (int i = 0; i < CLIP_SAMPLES; i++) {
        rig->clips[i] = i < 2 * RESPONSE_FRAMES || below(20000) ? noise(&seed) : NAN;
    }
    static float delays[BW_HEAD_RINGS * BW_HEAD_AZIMUTHS];
    for (size_t i = 0; i < sizeof delays / sizeof *delays; i++) {
        delays[i] = below(2) ? 40 : 40 * fabsf(noise(&seed));
        memcpy(responses[i], rig->clips + i, sizeof responses[i]);
    }
    CHECK(bw_set_head(rig->core, &(BwHeadSpec){responses[0], delays, BW_EAR_TAP_GROUP}));
    BwSpan state = {lanes, sizeof lanes};
    BwChain *chain =
        bw_chain_new(&(BwChainSpec){&(BwStep){compute}, 1, {lanes[0], lanes[1]}, 200, &state, 1});
    BwConvolver *convolver = bw_convolver_new(rig->clips, RESPONSE_FRAMES);
    CHECK(chain && convolver);
    BwStream stream = {rig->core, rig->heard[0], 1000, .device_channels = 2};
    int64_t ids = 0;
    for (int round = 0; round < ROUNDS; round++) {
        BwPlan *plan = round % 20 ? NULL : random_plan(chain, convolver);
        if (plan) {
            bw_offer_plan(rig->core, plan);
            bw_render(rig->core, NULL, 0);
            bw_plan_free(rig->plan);
            rig->plan = plan;
        }
        play_a_round(rig, &stream, &ids);
    }
    CHECK(rig->shared.refused > 100 && rig->shared.late > 100 && rig->shared.limited > 100);
    rig_free(rig);
    bw_chain_free(chain);
    bw_convolver_free(convolver);
}

int main(void) {
    for (uint64_t first = 0; first < SEEDS; first++) {
        seed = first;
        play_a_stream();
    }
    return 0;
}
