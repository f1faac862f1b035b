/* The convolver, the limiter, and plans. */
#include "../plan.h"
#include "rig.h"

enum { BURST = 300, LONGEST = 13000 };

/* Two bursts of noise, with a silence between them that may be longer than the response. */
static void convolution_equals_the_direct_sum(int frames) {
    static float response[LONGEST][2];
    const int starts[] = {70, 9001};
    uint64_t seed = frames;
    for (int i = 0; i < 2 * frames; i++) {
        response[i / 2][i % 2] = noise(&seed) / 20;
    }
    BwConvolver *convolver = bw_convolver_new(response[0], frames);
    Rig *rig = rig_new(convolver);
    for (int i = 0; i < 2 * BURST; i++) {
        rig->clips[i] = noise(&seed);
    }
    for (int id = 0; id < 2; id++) {
        BwOp op = start_op(id, starts[id], BURST);
        op.as.start.clip.channels = 2;
        op.as.start.shape.pan = 0;
        rig_send(rig, op);
    }
    rig_render_to(rig, 24576);
    for (int i = 0; i < 2 * 24000; i++) {
        double sum = 0;
        for (int k = 0; k < 2 * BURST; k++) {
            const int lag = i / 2 - starts[k / BURST] - k % BURST;
            sum +=
                is_within(lag, 0, frames - 1) ? response[lag][i % 2] * rig->clips[k % BURST * 2 + i % 2] : 0;
        }
        CHECK_NEAR(rig->heard[i / 2][TAP + i % 2], sum, 3e-6);
    }
    CHECK(peak_of(rig->heard[starts[1] + BURST + frames + 3 * BW_BLOCK], 1000) == 0);
    rig_free(rig);
    bw_convolver_free(convolver);
}

static void the_limiter_holds_an_impulse_on_its_frame_and_lets_go(void) {
    Rig *rig = rig_new(NULL);
    rig_fill_steady(rig, 0.1F);
    rig->clips[1000] = 4;
    rig_send(rig, start_op(0, 0, 30000));
    rig_render_to(rig, 25600);
    CHECK_NEAR(rig->heard[1000][0], 1, 1e-6);
    CHECK(rig->heard[1000][TAP] == 4 && rig->heard[950][0] == 0.1F && rig->heard[25000][0] == 0.1F);
    CHECK_NEAR(20 * log10((double)rig->heard[6800][0] / rig->heard[2000][0]), 4, 0.05); /* 40 dB a second */
    rig_free(rig);
}

/* Its samples are all at 0.8, and its peaks, which lie between them, at 1.13. */
static void a_true_peak_ceiling_counts_peaks_between_samples(void) {
    Rig *rig = rig_new(NULL);
    for (int i = 0; i < 4000; i++) {
        rig->clips[i] = i % 4 < 2 ? 0.8F : -0.8F;
    }
    rig_send(rig, start_op(0, 0, 4000));
    rig_render_to(rig, 1024);
    CHECK(fabsf(rig->heard[900][0]) == 0.8F);
    rig->plan->true_peak_ceiling = 0.9F;
    rig_render_to(rig, 2048);
    CHECK_NEAR(fabsf(rig->heard[1500][0]) * sqrt(2), 0.89, 0.01);
    rig_free(rig);
}

static void a_nan_costs_one_block(void) {
    Rig *rig = rig_new(NULL);
    rig_fill_steady(rig, 0.1F);
    rig->clips[100] = NAN;
    rig_send(rig, start_op(0, 0, 4000));
    rig_render_to(rig, 256);
    for (int frame = 0; frame < 200; frame++) {
        CHECK(rig->heard[frame][0] == (frame / BW_BLOCK == 1 ? 0 : 0.1F));
    }
    CHECK(rig->shared.refused > 0);
    rig_free(rig);
}

static void a_plan_with_a_wrong_index_is_refused(void) {
    const BwEdge edges[] = {{.target = 0}, {.target = 2}, {.target = 1, .gain = BW_CONTROLS}, {.target = 1}};
    BwNode nodes[2] = {plain_node(), plain_node()};
    nodes[0].edge_count = 1;
    for (int i = 0; i < 5; i++) {
        nodes[0].first_edge = i;
        BwPlan *plan =
            bw_plan_new(&(BwPlanSpec){.nodes = nodes, .node_count = 2, .edges = edges, .edge_count = 4});
        CHECK((plan != NULL) == (i == 3));
        bw_plan_free(plan);
    }
    CHECK(!bw_convolver_new((float[]){0, NAN}, 1));
}

int main(void) {
    const int lengths[] = {1, 64, 65, 512, 700, 4096, 4097, LONGEST};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        convolution_equals_the_direct_sum(lengths[i]);
    }
    the_limiter_holds_an_impulse_on_its_frame_and_lets_go();
    a_true_peak_ceiling_counts_peaks_between_samples();
    a_nan_costs_one_block();
    a_plan_with_a_wrong_index_is_refused();
    return 0;
}
